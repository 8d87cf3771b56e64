#include "counting/attach.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/text.h"
#include "util/tree.h"

static int parse_pid(const char *word, struct reason *why)
{
    uint32_t pid;

    if (text_to_u32(word, &pid) && pid > 0 && pid <= INT32_MAX)
        return (int)pid;
    return reason_set(why, -EINVAL,
                      "%s is neither a PID nor a cgroup's path, which starts with / and has %%20 for a space",
                      reason_quote(word).text);
}

/* The perf_event controller may be missing from the kernel, or be mounted as cgroup v1. */
static int check_kernel(const struct targets *targets, struct reason *why)
{
    const int cpu = cpu_list_next(host_online(targets->common->host), 0);
    const int root = cgroups_open_folder(targets->cgroups, "/");
    const int fd = root < 0 ? root : perf_open_leader(&perf_dummy, (struct site){cpu, true, root});

    if (root >= 0)
        close(root);
    if (fd >= 0)
        return close(fd);
    if (fd == -ENOENT || fd == -EBADF || fd == -EINVAL)
        return reason_set(why, -EOPNOTSUPP,
                          "the kernel counts no v2 cgroup: its perf_event controller is off or on v1");
    return perf_explain(fd, &perf_dummy, cpu, why);
}

static bool has_pattern(const struct targets *targets, const char *pattern)
{
    vec_for_each (const char, other, &targets->patterns)
        if (strcmp(other, pattern) == 0)
            return true;
    return false;
}

static int start_matches(struct targets *targets, const char *pattern, bool must_exist, struct vec *started,
                         struct reason *why)
{
    struct vec names = {0};
    int error = cgroups_find(targets->cgroups, pattern, &names);

    if (error < 0)
        reason_set(why, error, "the agent cannot watch %s (%s)", reason_quote(pattern).text,
                   strerror(-error));
    else if (names.count == 0 && must_exist && !pattern_is_glob(pattern))
        error =
            reason_set(why, -ENOENT, "there is no cgroup %s; a glob waits for cgroups that are made later",
                       reason_quote(pattern).text);
    for (size_t i = 0; i < names.count && error == 0; i++)
        error = targets_start_cgroup(targets, names.items[i], started, why);
    vec_free_items(&names);
    return error;
}

static int attach_pattern(struct targets *targets, const char *word, bool must_exist, struct vec *started,
                          struct reason *why)
{
    const bool is_first = !targets->cgroups;
    int error = targets_watch_cgroups(targets, why);

    if (error < 0 || (is_first && (error = check_kernel(targets, why)) < 0))
        return error;

    char *pattern = pattern_parse(cgroups_root(targets->cgroups), word, why);
    if (!pattern)
        return -EINVAL;

    const bool is_new = !has_pattern(targets, pattern);
    if (is_new && targets->patterns.count == PATTERN_LIMIT)
        error = reason_set(why, -ENOSPC, "more than %d paths and globs would be attached; detach some",
                           PATTERN_LIMIT);
    else if (!common_has_time(targets->common))
        error = reason_set(why, -ETIMEDOUT,
                           "finding the cgroups takes longer than pmcd waits; attach fewer at a time");
    else
        error = start_matches(targets, pattern, must_exist, started, why);
    if (error == 0 && is_new)
        vec_append(&targets->patterns, pattern);
    else
        free(pattern);
    return error;
}

static int check_length(const struct vec *words, struct reason *why)
{
    if (words->count > TARGET_LIMIT)
        return reason_set(why, -EINVAL, "the list has %zu targets, and the limit is %d", words->count,
                          TARGET_LIMIT);
    return 0;
}

int attach_words(struct targets *targets, const struct vec *words, bool must_exist, struct attach_past *past,
                 struct reason *why)
{
    int error = check_length(words, why);

    past->pattern_count = targets->patterns.count;
    for (size_t i = 0; i < words->count && error == 0; i++) {
        const char *word = words->items[i];
        const int pid = *word == '/' ? 0 : parse_pid(word, why);

        if (pid == 0)
            error = attach_pattern(targets, word, must_exist, &past->started, why);
        else
            error = pid < 0 ? pid : targets_start_process(targets, pid, &past->started, why);
    }
    return error;
}

void attach_undo(struct targets *targets, const struct attach_past *past)
{
    targets_detach(targets, &past->started);
    while (targets->patterns.count > past->pattern_count)
        free(targets->patterns.items[--targets->patterns.count]);
    targets_unwatch_cgroups(targets);
}

static int select_process(const struct targets *targets, const char *word, struct vec *detached,
                          struct reason *why)
{
    const int pid = parse_pid(word, why);
    const struct target *target = pid < 0 ? NULL : targets_find(targets, TARGET_PROCESS, pid);

    if (pid < 0)
        return pid;
    if (!target || target->detached)
        return reason_set(why, -ESRCH, "process %d is not attached", pid);
    vec_append(detached, target);
    return 0;
}

/* A glob also takes away the paths that it matches. */
static int select_patterns(const struct targets *targets, const char *word, void **dropped,
                           struct reason *why)
{
    char *pattern = targets->cgroups ? pattern_parse(cgroups_root(targets->cgroups), word, why) : NULL;
    const char *wider = NULL;
    bool found = false;

    if (targets->cgroups && !pattern)
        return -EINVAL;
    vec_for_each (const char, other, &targets->patterns) {
        if (pattern && (strcmp(pattern, other) == 0 || pattern_matches(pattern, other)))
            found = tree_add(dropped, other, tree_by_address) != NULL;
        else if (pattern && pattern_matches(other, pattern))
            wider = other;
    }
    free(pattern);
    if (!found && wider)
        return reason_set(why, -ENOENT, "%s is attached only through %s; detach that",
                          reason_quote(word).text, reason_quote(wider).text);
    return found ? 0 : reason_set(why, -ENOENT, "%s is not attached", reason_quote(word).text);
}

static bool keep_unless_dropped(void *pattern, void *dropped)
{
    if (!tree_find(dropped, pattern, tree_by_address))
        return true;
    free(pattern);
    return false;
}

static void select_orphans(const struct targets *targets, const struct vec *candidates, struct vec *detached)
{
    vec_for_each (const struct target, target, candidates)
        if (target->kind == TARGET_CGROUP && !targets_want_cgroup(targets, target->name))
            vec_append(detached, target);
}

int detach_words(struct targets *targets, const struct vec *words, struct reason *why)
{
    struct vec detached = {0};
    void *dropped = NULL;
    int error = check_length(words, why);

    for (size_t i = 0; i < words->count && error == 0; i++) {
        const char *word = words->items[i];

        error = *word == '/' ? select_patterns(targets, word, &dropped, why)
                             : select_process(targets, word, &detached, why);
    }
    if (error == 0 && dropped) {
        vec_filter(&targets->patterns, keep_unless_dropped, &dropped);
        select_orphans(targets, &targets->live, &detached);
        select_orphans(targets, &targets->ended, &detached);
    }
    if (error == 0)
        targets_detach(targets, &detached);
    targets_unwatch_cgroups(targets);
    tree_clear(&dropped);
    vec_clear(&detached);
    return error;
}
