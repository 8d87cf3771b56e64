#include "target/attach.h"

#include <sys/stat.h>

#include "sys/pidfd.h"
#include "target/choice.h"
#include "target/rules.h"

int attach_parse_pid(const char *word, struct reason *why)
{
    if (attach_pid_in(word) > 0)
        return attach_pid_in(word);
    if (text_after(word, THREADS_OF))
        return reason_set(why, -EINVAL, "%s needs a PID right after the colon", reason_quote(word).text);
    return reason_set(
        why, -EINVAL,
        "%s is neither a PID nor a cgroup's path, which starts with / and has %%20 for a space, "
        "nor one of processes, services, containers, jobs and threads:PID",
        reason_quote(word).text);
}

int attach_split(char *list, struct vec *words, struct reason *why)
{
    text_split(list, words);
    if (words->count > TARGET_LIMIT)
        return reason_set(why, -EINVAL, "the list has %zu targets, and the limit is %d", words->count,
                          TARGET_LIMIT);
    return 0;
}

/* Takes over the word. */
static bool is_new_in_plan(struct attach_plan *plan, char *word)
{
    const bool is_new = tree_add(&plan->seen, word, tree_by_text) == word;

    if (is_new)
        vec_append(&plan->words, word);
    else
        free(word);
    return is_new;
}

static int check_room(const struct attach_plan *plan, const struct targets *targets, struct reason *why)
{
    if (targets->pools[POOL_HOST].live_count + plan->new_processes + plan->new_cgroups <= TARGET_LIMIT)
        return 0;
    return reason_set(why, -ENOSPC, "more than %d processes and cgroups would be attached; detach some",
                      TARGET_LIMIT);
}

static int explain_process(int error, pid_t pid, struct reason *why)
{
    if (error == -EINVAL || error == -ENOENT)
        return reason_set(why, -ESRCH, "%d is a thread; attach its process", pid);
    if (error == -ESRCH)
        return reason_set(why, -ESRCH, "there is no process %d", pid);
    return reason_set(why, error, "process %d cannot be attached (%s)", pid, strerror(-error));
}

static int open_process(struct attach_plan *plan, struct targets *targets, pid_t pid, struct reason *why)
{
    struct target *target = targets_find(targets, TARGET_PROCESS, pid);
    struct process_stat stat;
    const int fd = pidfd_watch(pid, &stat, targets->epoll_fd);

    if (fd < 0)
        return explain_process(fd, pid, why);

    /* The totals go on if the same process was attached before, unless that would keep them from its user. */
    if (!target || !target->is_hidden || target->start_time != stat.start_time ||
        (plan->asker == ASKER_USER &&
         owner_join(target->owner, target->attribution->ops->owner(target)) == OWNER_MIXED))
        target = target_new(TARGET_PROCESS, pid, plan->of_processes);
    target->pidfd = fd;
    target->start_time = stat.start_time;
    target_rename(target, stat.command);
    vec_append(&plan->processes, target);
    plan->new_processes++;
    return check_room(plan, targets, why);
}

static int prepare_process(struct attach_plan *plan, struct targets *targets, const char *word,
                           struct reason *why)
{
    const int pid = attach_parse_pid(word, why);

    if (pid < 0)
        return pid;
    if (!is_new_in_plan(plan, alloc_format("%d", pid)))
        return 0;

    const int error =
        plan->of_processes ? 0 : choice_prepare(targets, TARGET_PROCESS, &plan->of_processes, why);
    if (error < 0)
        return error;
    plan->of_processes->has_processes = true;

    struct target *target = targets_find(targets, TARGET_PROCESS, pid);
    if (!target || !target->is_live || pidfd_has_exited(target->pidfd))
        return open_process(plan, targets, pid, why);
    vec_append(&plan->processes, target);
    return 0;
}

static int prepare_threads(struct attach_plan *plan, struct targets *targets, const char *word,
                           struct reason *why)
{
    const int pid = attach_parse_pid(word, why);
    struct process_stat stat;

    if (pid < 0)
        return pid;
    if (!is_new_in_plan(plan, alloc_format(THREADS_OF "%d", pid)))
        return 0;

    int fd = pidfd_watch(pid, &stat, targets->epoll_fd);
    if (fd < 0)
        return explain_process(fd, pid, why);
    pidfd_unwatch(&fd, targets->epoll_fd);

    struct watch *watch = watches_get(&targets->watches, pid, stat.start_time);
    watch->is_due = true;
    vec_append(&plan->watches, watch);
    plan->new_watches += !watch->is_live;
    if (watches_count_live(&targets->watches) + plan->new_watches > WATCH_LIMIT)
        return reason_set(why, -ENOSPC,
                          "the threads of more than %d processes would be attached; detach some",
                          WATCH_LIMIT);
    return 0;
}

static int check_exists(const struct targets *targets, const char *pattern, struct reason *why)
{
    AUTO_FREE char *path = cgroups_path(targets->cgroups->folder, pattern);
    struct stat status;
    const int error = stat(path, &status) < 0 ? -errno : S_ISDIR(status.st_mode) ? 0 : -ENOTDIR;

    if (error < 0 && cgroups_check_view(targets->cgroups->folder, why) < 0)
        return -ENOENT;
    if (error == -ENOENT || error == -ENOTDIR || error == -ENAMETOOLONG)
        return reason_set(why, -ENOENT, "there is no cgroup %s; a glob waits for cgroups that are made later",
                          reason_quote(pattern).text);
    if (error < 0)
        return reason_set(why, error, "the agent cannot watch %s (%s)", reason_quote(pattern).text,
                          strerror(-error));
    return 0;
}

static int prepare_pattern(struct attach_plan *plan, struct targets *targets, const char *word,
                           struct reason *why)
{
    struct attribution *attribution;

    if (targets->machine->model.backend != &perf_cpu_backend)
        return reason_set(why, -EOPNOTSUPP,
                          "the eventset engine cannot count %s: PAPI knows no cgroups; set engine = perf",
                          reason_quote(word).text);

    const int error = choice_prepare(targets, TARGET_CGROUP, &attribution, why);
    if (error < 0)
        return error;
    attribution->has_cgroups = true;

    char *pattern = pattern_parse(targets->cgroups->folder, word, why);
    if (!pattern)
        return -EINVAL;
    if (!is_new_in_plan(plan, pattern))
        return 0;
    if (pattern_word(pattern) != MANAGED_NONE && cgroups_check_view(targets->cgroups->folder, why) < 0)
        return -EOPNOTSUPP;

    struct rule *rule = rules_find(targets, pattern);
    if (!rule && targets->rules.all.count == PATTERN_LIMIT)
        return reason_set(why, -ENOSPC, "more than %d paths and globs would be attached; detach some",
                          PATTERN_LIMIT);
    vec_append(&plan->rules, rule ? rule : rules_add(targets, pattern));
    return plan->is_strict && !pattern_is_glob(pattern) ? check_exists(targets, pattern, why) : 0;
}

static int prepare_word(struct attach_plan *plan, struct targets *targets, const char *word,
                        struct reason *why)
{
    if (text_after(word, THREADS_OF))
        return prepare_threads(plan, targets, word, why);
    if (pattern_is_meant(word))
        return prepare_pattern(plan, targets, word, why);
    if (strcasecmp(word, ALL_PROCESSES) != 0)
        return prepare_process(plan, targets, word, why);
    is_new_in_plan(plan, alloc_text(ALL_PROCESSES));
    plan->has_all_processes = true;
    return 0;
}

int attach_prepare(struct attach_plan *plan, struct targets *targets, const char *list, struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(list);
    AUTO_CLEAR struct vec words = {0};
    int error = attach_split(copy, &words, why);

    for (size_t i = 0; i < words.count && error == 0; i++)
        error = prepare_word(plan, targets, words.items[i], why);
    return error;
}

int attach_find(struct attach_plan *plan, struct targets *targets, struct reason *why)
{
    const int error =
        plan->of_processes ? plan->of_processes->ops->attach(plan->of_processes, &plan->processes, why) : 0;

    if (error < 0 || !plan->is_strict || plan->rules.count == 0)
        return error;
    plan->new_cgroups = rules_try(targets);
    return check_room(plan, targets, why);
}

int attach_commit(struct attach_plan *plan, struct targets *targets, struct reason *why)
{
    struct attribution *attribution;
    int error = plan->has_all_processes ? choice_prepare(targets, TARGET_PERPROC, &attribution, why) : 0;

    if (error < 0)
        return error;
    error = plan->watches.count > 0 ? choice_prepare(targets, TARGET_THREAD, &attribution, why) : 0;
    if (error < 0)
        return error;
    vec_for_each (struct watch, watch, &plan->watches)
        watch->asker = MAX(watch->asker, plan->asker);
    if (plan->has_all_processes)
        targets->perproc_asker = MAX(targets->perproc_asker, plan->asker);
    vec_for_each (struct target, target, &plan->processes) {
        target->asker = MAX(target->asker, plan->asker);
        if (target->is_live)
            target->attribution->ops->begin(target);
        else
            targets_start(targets, target, clock_now());
    }
    vec_for_each (struct rule, rule, &plan->rules)
        rule->asker = MAX(rule->asker, plan->asker);
    if (plan->rules.count > 0)
        rules_apply(targets);
    return 0;
}

void attach_finish(struct attach_plan *plan, struct targets *targets)
{
    vec_for_each (struct target, target, &plan->processes) {
        if (target->is_live)
            continue;
        target->attribution->ops->finish(target);
        pidfd_unwatch(&target->pidfd, targets->epoll_fd);
        if (target->began_at == 0)
            targets_free(targets, target);
    }
    vec_for_each (struct rule, rule, &plan->rules)
        rule->is_dropped = rule->asker == ASKER_NOBODY;
    if (plan->rules.count > 0)
        rules_drop(targets);
    vec_for_each (struct watch, watch, &plan->watches)
        watch->is_due = false;
    vec_clear(&plan->watches);
    vec_clear(&plan->processes);
    vec_clear(&plan->rules);
    tree_clear(&plan->seen);
    vec_free_items(&plan->words);
    targets->has_changed = true;
}

void attach_list(const struct targets *targets, enum asker least, struct vec *words)
{
    targets_for_each (target, targets)
        if (target->kind == TARGET_PROCESS && target->asker >= least)
            vec_append(words, alloc_format("%d", target->id));
    vec_for_each (const struct rule, rule, &targets->rules.all)
        if (rule->asker >= least)
            vec_append(words, alloc_text(rule->pattern));
    vec_for_each (const struct watch, watch, &targets->watches.all)
        if (watch->is_live && watch->asker >= least)
            vec_append(words, alloc_format(THREADS_OF "%d", watch->pid));
    if (targets->perproc_asker >= least)
        vec_append(words, alloc_text(ALL_PROCESSES));
}

pid_t attach_pid_in(const char *word)
{
    uint32_t pid;

    return text_to_u32(text_after(word, THREADS_OF) ? word + strlen(THREADS_OF) : word, &pid) &&
                   pid <= INT32_MAX
               ? (pid_t)pid
               : 0;
}

static const struct target *process_of(const struct targets *targets, const char *word)
{
    return text_after(word, THREADS_OF) ? NULL : targets_find(targets, TARGET_PROCESS, attach_pid_in(word));
}

static const struct watch *latest_watch_of(const struct targets *targets, const char *word)
{
    AUTO_CLEAR struct vec watches = {0};

    if (text_after(word, THREADS_OF))
        watches_list(&targets->watches, attach_pid_in(word), &watches);
    return watches.count > 0 ? watches.items[watches.count - 1] : NULL;
}

uint64_t attach_start_time_of(const struct targets *targets, const char *word)
{
    const struct target *target = process_of(targets, word);
    const struct watch *watch = latest_watch_of(targets, word);

    return target ? target->start_time : watch ? watch->start_time : 0;
}

enum asker attach_asker_of(const struct targets *targets, const char *word)
{
    const struct rule *rule = rules_find(targets, word);
    const struct target *target = process_of(targets, word);
    const struct watch *watch = latest_watch_of(targets, word);

    if (rule)
        return rule->asker;
    if (target)
        return target->asker;
    if (watch)
        return watch->asker;
    return strcmp(word, ALL_PROCESSES) == 0 ? targets->perproc_asker : ASKER_NOBODY;
}
