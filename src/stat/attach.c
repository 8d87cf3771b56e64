#include "stat/attach.h"

#include "backend/bpf_lineages.h"
#include "stat/sets.h"
#include "stat/watch.h"

static int parse_pid(const char *word, struct reason *why)
{
    uint32_t pid;

    if (text_to_u32(word, &pid) && pid > 0 && pid <= INT32_MAX)
        return (int)pid;
    return reason_set(
        why, -EINVAL,
        "%s is neither a PID nor a cgroup's path, which starts with / and has %%20 for a space, "
        "nor one of processes, services, containers and jobs",
        reason_quote(word).text);
}

static int split(char *list, struct vec *words, struct reason *why)
{
    text_split(list, words);
    if (words->count > TARGET_LIMIT)
        return reason_set(why, -EINVAL, "the list has %zu targets, and the limit is %d", words->count,
                          TARGET_LIMIT);
    return 0;
}

/* Takes over the key. */
static bool is_new_in_plan(struct attach_plan *plan, char *key)
{
    const bool is_new = tree_add(&plan->seen, key, tree_by_text) == key;

    if (!is_new)
        free(key);
    return is_new;
}

static int prepare_process(struct attach_plan *plan, struct targets *targets, const char *word,
                           struct reason *why)
{
    const int pid = parse_pid(word, why);

    if (pid < 0)
        return pid;
    if (!is_new_in_plan(plan, alloc_format("process %d", pid)))
        return 0;

    struct target *target = targets_find(targets, TARGET_PROCESS, pid);
    if (target && target->is_live && !target_has_exited(target->pidfd)) {
        vec_append(&plan->repeated, target);
        return 0;
    }

    const int error = target_open_process(&target, pid, &targets->tree, targets->epoll_fd, why);
    if (error < 0)
        return error;
    /* BPF follows its descendants by itself. */
    target->uses_bpf = targets->env->bpf && targets->processes_use_bpf;
    if (target->uses_bpf)
        process_forget_members(target->process);
    vec_append(&plan->processes, target);
    return 0;
}

static int prepare_matches(struct attach_plan *plan, struct targets *targets, const char *pattern,
                           struct reason *why)
{
    AUTO_FREE_ITEMS struct vec names = {0};
    int error = cgroups_find(targets->cgroups, pattern, &names);

    if (error < 0)
        reason_set(why, error, "the agent cannot watch %s (%s)", reason_quote(pattern).text,
                   strerror(-error));
    else if (names.count == 0 && plan->must_exist && !pattern_is_glob(pattern))
        error =
            reason_set(why, -ENOENT, "there is no cgroup %s; a glob waits for cgroups that are made later",
                       reason_quote(pattern).text);
    vec_for_each (const char, name, &names) {
        const struct target *target = targets_find_cgroup(targets, name);

        if (!(target && target->is_live) && is_new_in_plan(plan, alloc_format("cgroup %s", name)))
            vec_append(&plan->cgroups, alloc_text(name));
    }
    return error;
}

static int prepare_pattern(struct attach_plan *plan, struct targets *targets, const char *word,
                           struct reason *why)
{
    if (!plan->counts_cgroups)
        return reason_set(why, -EOPNOTSUPP,
                          "the eventset engine cannot count %s: PAPI knows no cgroups; set engine = perf",
                          reason_quote(word).text);

    const int error = watch_open_cgroups(targets, why);
    if (error < 0)
        return error;
    if (!backend_has_time(targets->env))
        return reason_set(why, -ETIMEDOUT,
                          "finding the cgroups takes longer than pmcd waits; attach fewer at a time");

    char *pattern = pattern_parse(targets->cgroups->root, word, why);
    if (!pattern)
        return -EINVAL;
    if (!is_new_in_plan(plan, pattern))
        return 0;
    if (!tree_find(&targets->pattern_set, pattern, tree_by_text))
        vec_append(&plan->patterns, alloc_text(pattern));
    if (targets->patterns.count + plan->patterns.count > PATTERN_LIMIT)
        return reason_set(why, -ENOSPC, "more than %d paths and globs would be attached; detach some",
                          PATTERN_LIMIT);
    return prepare_matches(plan, targets, pattern, why);
}

int attach_prepare(struct attach_plan *plan, struct targets *targets, const char *list, struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(list);
    AUTO_CLEAR struct vec words = {0};
    int error = split(copy, &words, why);

    for (size_t i = 0; i < words.count && error == 0; i++) {
        const char *word = words.items[i];

        if (strcasecmp(word, ALL_PROCESSES) == 0)
            plan->has_all_processes = true;
        else if (pattern_is_meant(word))
            error = prepare_pattern(plan, targets, word, why);
        else
            error = prepare_process(plan, targets, word, why);
        if (error == 0 && targets->live.count + plan->processes.count + plan->cgroups.count > TARGET_LIMIT)
            error =
                reason_set(why, -ENOSPC, "more than %d processes and cgroups would be attached; detach some",
                           TARGET_LIMIT);
    }
    return error;
}

int attach_join_lineages(struct attach_plan *plan, struct targets *targets, struct reason *why)
{
    AUTO_FREE_ITEMS struct vec ancestors = {0};

    vec_for_each (const struct target, target, &plan->processes) {
        const struct target *detached = targets_find_detached(targets, target->process);

        if (target->uses_bpf)
            vec_append(&plan->joined, detached ? detached : target);
    }
    vec_for_each (const struct target, target, &plan->repeated) {
        if (target->trouble) {
            bpf_lineages_leave(targets->env->bpf, target);
            vec_append(&plan->joined, target);
        }
    }
    vec_for_each (struct target, target, &plan->joined)
        vec_append(&ancestors, ALLOC(struct bpf_ancestor, target->id, target));
    return ancestors.count > 0 ? bpf_lineages_join(targets->env->bpf, &ancestors, why) : 0;
}

void attach_commit(struct attach_plan *plan, struct targets *targets)
{
    vec_for_each (struct target, target, &plan->processes)
        targets_start_process(targets, target);
    /* That is how a user asks for a new start, where the agent would not make one by itself. */
    vec_for_each (struct target, target, &plan->repeated) {
        const struct counter_set *failed = sets_find_failed(&target->sets);

        if (failed && failed->error == -ECANCELED)
            sets_reopen(&target->sets, NULL);
    }
    vec_for_each (struct target, target, &plan->joined) {
        free(target->trouble);
        target->trouble = NULL;
    }
    vec_for_each (const char, pattern, &plan->patterns) {
        vec_append(&targets->patterns, tree_add(&targets->pattern_set, pattern, tree_by_text));
        if (pattern_is_glob(pattern))
            vec_append(&targets->globs, pattern);
    }
    vec_for_each (const char, name, &plan->cgroups)
        targets->needs_search = !watch_look_at_cgroup(targets, name, false) || targets->needs_search;
    targets->has_changed = true;
    plan->processes.count = plan->patterns.count = plan->joined.count = 0;
    attach_cancel(plan, targets);
}

void attach_cancel(struct attach_plan *plan, struct targets *targets)
{
    vec_for_each (const struct target, target, &plan->joined)
        bpf_lineages_leave(targets->env->bpf, target);
    vec_clear(&plan->joined);
    vec_for_each (struct target, target, &plan->processes) {
        target_close_pidfd(&target->pidfd, targets->epoll_fd);
        target_free(target);
    }
    vec_clear(&plan->processes);
    vec_clear(&plan->repeated);
    vec_free_items(&plan->patterns);
    vec_free_items(&plan->cgroups);
    tdestroy(plan->seen, free);
    watch_close_cgroups(targets);
}

static int select_process(const struct targets *targets, const char *word, struct vec *detached,
                          struct reason *why)
{
    const int pid = parse_pid(word, why);
    const struct target *target = pid < 0 ? NULL : targets_find(targets, TARGET_PROCESS, pid);

    if (pid < 0)
        return pid;
    if (!target || target->is_hidden)
        return reason_set(why, -ESRCH, "process %d is not attached", pid);
    vec_append(detached, target);
    return 0;
}

static int explain_not_attached(const struct targets *targets, const char *word, const char *pattern,
                                struct reason *why)
{
    vec_for_each (const char, glob, &targets->globs)
        if (pattern_matches(glob, pattern))
            return reason_set(why, -ENOENT, "%s is attached only through %s; detach that",
                              reason_quote(word).text, reason_quote(glob).text);
    return reason_set(why, -ENOENT, "%s is not attached", reason_quote(word).text);
}

static int select_patterns(const struct targets *targets, const char *word, bool exact, void **dropped,
                           struct reason *why)
{
    if (!targets->cgroups)
        return explain_not_attached(targets, word, word, why);

    AUTO_FREE char *pattern = pattern_parse(targets->cgroups->root, word, why);
    if (!pattern)
        return -EINVAL;

    const char *found = tree_find(&targets->pattern_set, pattern, tree_by_text);
    if (found)
        tree_add(dropped, found, tree_by_address);
    if (!exact && pattern_is_glob(pattern) && !pattern_is_word(pattern))
        vec_for_each (const char, other, &targets->patterns)
            if (pattern_matches(pattern, other))
                found = tree_add(dropped, other, tree_by_address);

    return found ? 0 : explain_not_attached(targets, word, pattern, why);
}

static void detach_unless_wanted(struct targets *targets, const char *pattern)
{
    AUTO_CLEAR struct vec candidates = {0};

    if (pattern_is_glob(pattern)) {
        vec_append_all(&candidates, &targets->live);
        vec_append_all(&candidates, &targets->ended);
    } else if (targets_find_cgroup(targets, pattern)) {
        vec_append(&candidates, targets_find_cgroup(targets, pattern));
    }
    vec_for_each (struct target, target, &candidates)
        if (target->kind == TARGET_CGROUP && !target->is_hidden && pattern_matches(pattern, target->name) &&
            !targets_want_cgroup(targets, target->name))
            targets_detach(targets, target);
}

static void drop_patterns(struct targets *targets, void **dropped)
{
    AUTO_FREE_ITEMS struct vec gone = {0};

    vec_for_each (const char, pattern, &targets->patterns)
        if (!tree_lacks((void *)pattern, dropped))
            vec_append(&gone, pattern);
    vec_filter(&targets->patterns, tree_lacks, dropped);
    vec_filter(&targets->globs, tree_lacks, dropped);
    vec_for_each (const char, pattern, &gone)
        tdelete(pattern, &targets->pattern_set, tree_by_text);
    vec_for_each (const char, pattern, &gone)
        detach_unless_wanted(targets, pattern);
    watch_close_cgroups(targets);
}

int attach_remove(struct targets *targets, const char *list, bool exact, bool *all_processes,
                  struct reason *why)
{
    bool keeps_all_processes = *all_processes;
    AUTO_CLEAR struct vec detached = {0};
    void *dropped = NULL;
    AUTO_FREE char *copy = alloc_text(list);
    AUTO_CLEAR struct vec words = {0};
    int error = split(copy, &words, why);

    for (size_t i = 0; i < words.count && error == 0; i++) {
        const char *word = words.items[i];

        if (strcasecmp(word, ALL_PROCESSES) == 0) {
            keeps_all_processes = false;
            error = *all_processes ? 0 : explain_not_attached(targets, word, word, why);
        } else if (pattern_is_meant(word)) {
            error = select_patterns(targets, word, exact, &dropped, why);
        } else {
            error = select_process(targets, word, &detached, why);
        }
    }
    if (error == 0) {
        vec_for_each (struct target, target, &detached)
            targets_detach(targets, target);
        drop_patterns(targets, &dropped);
        *all_processes = keeps_all_processes;
    }
    tree_clear(&dropped);
    return error;
}

void attach_list(const struct targets *targets, bool all_processes, struct vec *words)
{
    vec_for_each (const struct target, target, &targets->live)
        if (target->kind == TARGET_PROCESS)
            vec_append(words, alloc_format("%d", target->id));
    text_append_copies(words, &targets->patterns);
    if (all_processes)
        vec_append(words, alloc_text(ALL_PROCESSES));
}

void attach_spell(const struct targets *targets, const char *list, struct vec *words)
{
    AUTO_FREE char *copy = alloc_text(list);
    AUTO_CLEAR struct vec typed = {0};
    struct reason unused;

    text_split(copy, &typed);
    vec_for_each (const char, word, &typed) {
        if (strcasecmp(word, ALL_PROCESSES) == 0)
            vec_append(words, alloc_text(ALL_PROCESSES));
        else if (pattern_is_meant(word))
            vec_append(words, pattern_parse(targets->cgroups->root, word, &unused));
        else
            vec_append(words, alloc_format("%d", parse_pid(word, &unused)));
    }
}
