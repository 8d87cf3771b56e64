#include "stat/targets.h"

#include <sys/epoll.h>

#include "backend/bpf_cgroups.h"
#include "backend/bpf_families.h"
#include "stat/sets.h"

enum {
    ENDED_LIMIT = 8192,
    NEWS_AT_ONCE = 64,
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
        target_close_pidfd(target, targets->epoll_fd);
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
    targets_unwatch_cgroups(targets);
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

static void start(struct targets *targets, struct target *target)
{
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
    return (struct ending){targets->evlist, targets->env->bpf, *targets->paused};
}

void targets_end(struct targets *targets, struct target *target)
{
    struct bpf *bpf = targets->env->bpf;

    if (target->uses_bpf && target->process)
        bpf_families_leave(bpf, target);
    else if (target->uses_bpf)
        target->row->owner = NULL;
    target_end(target, targets_ending(targets));
    target_close_pidfd(target, targets->epoll_fd);
    vec_remove(&targets->live, target);
    targets->live_processes -= target->kind == TARGET_PROCESS;
    vec_append(&targets->ended, target);
    targets->has_changed = true;
}

static void end_exited(struct targets *targets, struct target *target)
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
        end_exited(targets, earlier);
    if (earlier && earlier == targets_find_detached(targets, target->process)) {
        earlier->pidfd = target->pidfd;
        target_free(target);
        target = earlier;
    } else if (earlier) {
        earlier->is_hidden = true;
        tdelete(earlier, &targets->by_id, compare_ids);
    }
    start(targets, target);
}

static struct target *new_cgroup(struct targets *targets, const char *name, char *folder)
{
    uint32_t id = text_hash(name);

    while (targets_find(targets, TARGET_CGROUP, (int)(id & INT32_MAX)))
        id++;
    return tree_add(&targets->by_path, target_new_cgroup((int)(id & INT32_MAX), name, folder, targets->env),
                    tree_by_name);
}

static bool counts_anything(const struct targets *targets)
{
    vec_for_each (const struct evsel, evsel, &targets->evlist->evsels)
        if (!*targets->paused && event_follows_tasks(evsel->event))
            return true;
    return false;
}

/* NULL if there is no room. */
static struct target *start_cgroup(struct targets *targets, const char *name, uint64_t inode)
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
    start(targets, target);
    return target;
}

bool targets_start_cgroup(struct targets *targets, const char *name, bool is_late)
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

    target = start_cgroup(targets, name, inode);
    if (target && may_miss && target->start != START_MISSED)
        target->start = START_UNKNOWN;
    if (target && inode == 0)
        targets_end(targets, target);
    return target || inode == 0;
}

void targets_note_new_cgroup(struct targets *targets, const char *name, uint64_t inode)
{
    struct target *earlier = targets_find_cgroup(targets, name);

    if (!targets_want_cgroup(targets, name))
        return;
    if (earlier && earlier->is_live)
        targets_end(targets, earlier);
    if (start_cgroup(targets, name, inode))
        return;
    targets->missed++;
    targets->has_changed = targets->needs_search = true;
}

void targets_detach(struct targets *targets, struct target *target)
{
    if (target->is_live)
        targets_end(targets, target);
    target->is_hidden = true;
    targets->version++;
}

int targets_watch_cgroups(struct targets *targets, struct reason *why)
{
    struct bpf *bpf = targets->env->bpf;
    const bool is_new = !targets->cgroups;
    const int error = is_new ? cgroups_open(&targets->cgroups, !bpf, why) : 0;

    if (error == 0 && bpf && is_new)
        bpf_cgroups_scan(bpf, targets->cgroups->root);
    if (error < 0 || bpf || !is_new)
        return error;
    if (epoll_ctl(targets->epoll_fd, EPOLL_CTL_ADD, targets->cgroups->fd,
                  &(struct epoll_event){EPOLLIN, {.fd = 0}}) < 0)
        return reason_set(why, -ENOMEM, "the kernel cannot watch for cgroups");
    return cgroups_check_kernel(targets->cgroups, host_first_cpu(targets->env->host), why);
}

void targets_unwatch_cgroups(struct targets *targets)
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
        left_out += targets_want_cgroup(targets, name) && !targets_start_cgroup(targets, name, true);
    vec_free_items(names);
    targets->needs_search = targets->needs_search || left_out > 0;
    return left_out;
}

void targets_search(struct targets *targets)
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
    if (!targets->tree.has_news)
        return;
    targets->tree.has_news = false;
    targets->has_changed = true;
    vec_for_each (struct target, target, &targets->live) {
        if (target->process && target->setuid_execs != target->process->setuid_execs) {
            target->setuid_execs = target->process->setuid_execs;
            sets_mark(&target->sets);
        }
    }
}

void targets_drain(struct targets *targets)
{
    struct epoll_event news[NEWS_AT_ONCE];
    int count;

    do {
        count = targets->live.count == 0 && !targets->cgroups
                    ? 0
                    : epoll_wait(targets->epoll_fd, news, NEWS_AT_ONCE, 0);
        /* The final counts of those that have exited must be read after now. */
        targets->env->round += count > 0;
        for (int i = 0; i < count; i++) {
            if (news[i].data.fd == 0)
                drain_cgroups(targets);
            else
                end_exited(targets, targets_find(targets, TARGET_PROCESS, news[i].data.fd));
        }
    } while (count > 0 && backend_has_time(targets->env));
    drain_processes(targets);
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
