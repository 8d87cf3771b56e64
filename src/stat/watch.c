#include "stat/watch.h"

#include <sys/epoll.h>

#include "backend/bpf_cgroups.h"
#include "stat/sets.h"

enum {
    NEWS_AT_ONCE = 64
};

static bool counts_anything(const struct targets *targets)
{
    vec_for_each (const struct evsel, evsel, &targets->evlist->evsels)
        if (evsel->counting_since > 0 && event_follows_tasks(evsel->event))
            return true;
    return false;
}

bool watch_look_at_cgroup(struct targets *targets, const char *name, bool is_late)
{
    struct target *target = targets_find_cgroup(targets, name);
    AUTO_FREE char *folder = cgroups_path(targets->cgroups, name);
    const bool was_live = target && target->is_live;
    const bool may_miss = is_late && counts_anything(targets);
    uint64_t inode;

    if (!cgroups_inode(folder, &inode))
        return false;
    /* The records of BPF tell of the changes, in their order. */
    if ((was_live && target->inode == inode) || (targets->env->bpf && (was_live || inode == 0)))
        return true;
    if (was_live)
        targets_end(targets, target);
    /* One that came and went unseen is listed too, with no count. */
    if (inode == 0 && (was_live || !may_miss))
        return true;

    target = targets_start_cgroup(targets, name, inode, clock_now());
    if (target && !may_miss && cgroups_has_run(folder))
        target->ran_before = true;
    if (target && may_miss && target->start != START_MISSED)
        target->start = START_UNKNOWN;
    if (target && inode == 0)
        targets_end(targets, target);
    return target || inode == 0;
}

void watch_note_new_cgroup(struct targets *targets, const char *name, uint64_t inode, uint64_t made_at)
{
    struct target *earlier = targets_find_cgroup(targets, name);

    if (!targets_want_cgroup(targets, name))
        return;
    if (earlier && earlier->is_live)
        targets_end(targets, earlier);
    if (targets_start_cgroup(targets, name, inode, MIN(made_at, clock_now())))
        return;
    targets->missed++;
    targets->has_changed = targets->needs_search = true;
}

int watch_open_cgroups(struct targets *targets, struct reason *why)
{
    struct bpf *bpf = targets->env->bpf;
    const bool is_new = !targets->cgroups;
    int error = is_new ? cgroups_open(&targets->cgroups, !bpf, why) : 0;

    if (error == 0 && bpf && is_new)
        bpf_cgroups_scan(bpf, targets->cgroups->root);
    if (error < 0 || bpf || !is_new)
        return error;
    error = cgroups_join_epoll(targets->cgroups, targets->epoll_fd, why);
    return error < 0 ? error
                     : cgroups_check_kernel(targets->cgroups, host_first_cpu(targets->env->host), why);
}

void watch_close_cgroups(struct targets *targets)
{
    if (targets->cgroups && targets->patterns.count == 0) {
        cgroups_close(targets->cgroups);
        targets->cgroups = NULL;
        targets->needs_search = false;
    }
}

/* Returns how many had no room. */
static uint64_t start_wanted(struct targets *targets, struct vec *names)
{
    uint64_t left_out = 0;

    vec_for_each (const char, name, names)
        left_out += targets_want_cgroup(targets, name) && !watch_look_at_cgroup(targets, name, true);
    vec_free_items(names);
    targets->needs_search = targets->needs_search || left_out > 0;
    return left_out;
}

void watch_search(struct targets *targets)
{
    struct vec names = {0};

    if (targets->live.count == TARGET_LIMIT)
        return;
    targets->needs_search = false;
    if (targets->env->bpf && targets->cgroups)
        bpf_cgroups_scan(targets->env->bpf, targets->cgroups->root);
    vec_for_each (const char, pattern, &targets->patterns)
        if (cgroups_find(targets->cgroups, pattern, &names) < 0)
            targets->needs_search = true;
    start_wanted(targets, &names);
}

static void drain_cgroups(struct targets *targets)
{
    struct vec names = {0};
    const int error = cgroups_drain(targets->cgroups, &targets->patterns, &names);

    if (error == -EOVERFLOW) {
        vec_for_each (const struct target, target, &targets->live)
            if (target->kind == TARGET_CGROUP)
                vec_append(&names, alloc_text(target->name));
    } else if (error < 0) {
        targets->missed++;
        targets->needs_search = true;
    }
    targets->missed += start_wanted(targets, &names);
    targets->has_changed = targets->has_changed || targets->needs_search;
}

static void drain_processes(struct targets *targets)
{
    process_tree_drain(&targets->tree);
    if (!targets->tree.has_changes)
        return;
    targets->tree.has_changes = false;
    targets->has_changed = true;
    vec_for_each (struct target, target, &targets->live) {
        if (target->process && target->setuid_execs != target->process->setuid_execs) {
            target->setuid_execs = target->process->setuid_execs;
            sets_mark(&target->sets);
        }
    }
}

void watch_drain(struct targets *targets)
{
    struct epoll_event change[NEWS_AT_ONCE];
    int count;

    do {
        count = targets->live.count == 0 && !targets->cgroups
                    ? 0
                    : epoll_wait(targets->epoll_fd, change, NEWS_AT_ONCE, 0);
        /* The final counts of those that have exited must be read after now. */
        targets->env->generation += count > 0;
        for (int i = 0; i < count; i++) {
            if (change[i].data.fd == 0)
                drain_cgroups(targets);
            else
                targets_end_exited(targets, targets_find(targets, TARGET_PROCESS, change[i].data.fd));
        }
    } while (count > 0 && backend_has_time(targets->env));
    drain_processes(targets);
}
