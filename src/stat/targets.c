#include "stat/targets.h"

#include <sys/epoll.h>

#include "backend/bpf_cgroups.h"
#include "backend/bpf_lineages.h"
#include "stat/sets.h"

enum {
    ENDED_LIMIT = 8192
};

static int compare_ids(const void *a, const void *b)
{
    const struct target *left = a;
    const struct target *right = b;

    return left->kind != right->kind ? (int)left->kind - (int)right->kind : left->id - right->id;
}

void targets_init(struct targets *targets, struct backend_env *env, const struct evlist *evlist,
                  const bool *paused)
{
    *targets = (struct targets){
        .env = env, .evlist = evlist, .paused = paused, .epoll_fd = epoll_create1(EPOLL_CLOEXEC)};
    task_records_init(&targets->tree.records, env);
}

void targets_clear(struct targets *targets)
{
    vec_append_all(&targets->ended, &targets->live);
    vec_for_each (struct target, target, &targets->ended) {
        target_close_pidfd(&target->pidfd, targets->epoll_fd);
        target_free(target);
    }
    vec_clear(&targets->live);
    vec_clear(&targets->ended);
    tree_clear(&targets->by_id);
    tree_clear(&targets->by_path);
    process_tree_clear(&targets->tree);
    tree_clear(&targets->pattern_set);
    vec_clear(&targets->globs);
    vec_free_items(&targets->patterns);
    if (targets->cgroups)
        cgroups_close(targets->cgroups);
    close(targets->epoll_fd);
}

struct target *targets_find(const struct targets *targets, enum target_kind kind, int id)
{
    return tree_find(&targets->by_id, &(struct target){.kind = kind, .id = id}, compare_ids);
}

struct target *targets_find_cgroup(const struct targets *targets, const char *name)
{
    return tree_find(&targets->by_path, &(struct target){.name = (char *)name}, tree_by_name);
}

bool targets_want_cgroup(const struct targets *targets, const char *name)
{
    if (tree_find(&targets->pattern_set, name, tree_by_text))
        return true;
    vec_for_each (const char, glob, &targets->globs)
        if (pattern_matches(glob, name))
            return true;
    return false;
}

static void start(struct targets *targets, struct target *target, uint64_t now)
{
    target_begin(target, now);
    if (targets_find(targets, target->kind, target->id) == target)
        vec_remove(&targets->ended, target);
    tree_add(&targets->by_id, target, compare_ids);
    vec_append(&targets->live, target);
    targets->live_processes += target->kind == TARGET_PROCESS;
    target->is_live = targets->has_changed = true;
    target->is_hidden = false;
    target->has_room = target->uses_bpf;
    target->no_room = 0;
    counts_set_final(&target->counts, false);
    targets->version++;
}

struct ending targets_ending(const struct targets *targets)
{
    return (struct ending){targets->evlist, targets->env, *targets->paused};
}

void targets_end(struct targets *targets, struct target *target)
{
    struct bpf *bpf = targets->env->bpf;

    if (target->uses_bpf && target->process)
        bpf_lineages_leave(bpf, target);
    else if (target->uses_bpf)
        target->row->owner = NULL;
    target_end(target, targets_ending(targets));
    target_close_pidfd(&target->pidfd, targets->epoll_fd);
    vec_remove(&targets->live, target);
    targets->live_processes -= target->kind == TARGET_PROCESS;
    vec_append(&targets->ended, target);
    targets->has_changed = true;
}

void targets_end_exited(struct targets *targets, struct target *target)
{
    /* Its last records tell whether it kept its counters, and under which name. */
    process_tree_drain(&targets->tree);
    targets->version += target_rename(target, target->process->command);
    targets_end(targets, target);
    if (target->end_trouble && target->process->setuid_execs > 0) {
        free(target->end_trouble);
        target->end_trouble = process_explain_setuid(target->process);
    }
    process_forget_members(target->process);
}

struct target *targets_find_detached(const struct targets *targets, const struct process *process)
{
    struct target *earlier = targets_find(targets, TARGET_PROCESS, process->pid);

    return earlier && earlier->is_hidden && earlier->process->start_time == process->start_time ? earlier
                                                                                                : NULL;
}

void targets_start_process(struct targets *targets, struct target *target)
{
    struct target *earlier = targets_find(targets, TARGET_PROCESS, target->id);

    if (earlier && earlier->is_live)
        targets_end_exited(targets, earlier);
    if (earlier && earlier == targets_find_detached(targets, target->process)) {
        earlier->pidfd = target->pidfd;
        target_free(target);
        target = earlier;
    } else if (earlier) {
        earlier->is_hidden = true;
        tdelete(earlier, &targets->by_id, compare_ids);
    }
    start(targets, target, clock_now());
}

static struct target *new_cgroup(struct targets *targets, const char *name, char *folder)
{
    uint32_t id = text_hash(name);

    while (targets_find(targets, TARGET_CGROUP, (int)(id & INT32_MAX)))
        id++;
    return tree_add(&targets->by_path, target_new_cgroup((int)(id & INT32_MAX), name, folder, targets->env),
                    tree_by_name);
}

struct target *targets_start_cgroup(struct targets *targets, const char *name, uint64_t inode, uint64_t now)
{
    struct bpf_cgroup *row = targets->env->bpf ? bpf_cgroups_find(targets->env->bpf, inode) : NULL;
    struct target *target = targets_find_cgroup(targets, name);

    if (targets->live.count >= TARGET_LIMIT || (targets->env->bpf && !row))
        return NULL;
    if (!target)
        target = new_cgroup(targets, name, cgroups_path(targets->cgroups, name));
    if (row)
        row->owner = target;
    target->row = row;
    target->inode = inode;
    start(targets, target, now);
    return target;
}

void targets_detach(struct targets *targets, struct target *target)
{
    if (target->is_live)
        targets_end(targets, target);
    target->is_hidden = true;
    targets->version++;
}

void targets_rename_process(struct targets *targets, struct target *target, const char *command)
{
    snprintf(target->process->command, COMMAND_SIZE, "%s", command);
    targets->version += target_rename(target, command);
}

void targets_rename(struct targets *targets)
{
    struct process_stat stat;

    vec_for_each (struct target, target, &targets->live) {
        if (!target->process || threads_stat(target->id, &stat) < 0 ||
            stat.start_time != target->process->start_time)
            continue;
        targets_rename_process(targets, target, stat.command);
    }
}

uint64_t targets_expire(struct targets *targets, uint64_t now)
{
    while (targets->ended.count > 0) {
        struct target *oldest = targets->ended.items[0];

        if (oldest->sets.by_cpu.slots.count > 0)
            return NEVER; /* it is still being closed */
        if (oldest->ended_at + TARGET_LINGER > now && targets->ended.count <= ENDED_LIMIT)
            return oldest->ended_at + TARGET_LINGER;
        targets->missed += oldest->ended_at + TARGET_LINGER > now && !oldest->is_hidden;
        vec_remove(&targets->ended, oldest);
        if (targets_find(targets, oldest->kind, oldest->id) == oldest)
            tdelete(oldest, &targets->by_id, compare_ids);
        if (oldest->kind == TARGET_CGROUP)
            tdelete(oldest, &targets->by_path, tree_by_name);
        target_free(oldest);
        targets->version++;
    }
    return NEVER;
}
