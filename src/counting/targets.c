#include "counting/targets.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/escape.h"
#include "util/text.h"
#include "util/tree.h"

/* Long enough for a logger that samples once a minute. */
#define LINGER (120 * SECOND)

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

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct target *)a)->name, ((const struct target *)b)->name);
}

void targets_init(struct targets *targets, struct common *common)
{
    *targets = (struct targets){.common = common, .epoll_fd = epoll_create1(EPOLL_CLOEXEC)};
}

static void free_target(void *target)
{
    target_free(target);
}

void targets_clear(struct targets *targets)
{
    vec_free_items(&targets->patterns);
    targets_unwatch_cgroups(targets);
    vec_clear(&targets->live);
    vec_clear(&targets->ended);
    tree_clear(&targets->by_path);
    tdestroy(targets->by_id, free_target);
    close(targets->epoll_fd);
}

struct target *targets_find(const struct targets *targets, enum target_kind kind, int id)
{
    return tree_find(&targets->by_id, &(struct target){.kind = kind, .id = id}, compare_ids);
}

static struct target *find_cgroup(const struct targets *targets, const char *name)
{
    return tree_find(&targets->by_path, &(struct target){.name = (char *)name}, compare_paths);
}

static void forget(struct targets *targets, struct target *target)
{
    vec_remove(&targets->ended, target);
    tdelete(target, &targets->by_id, compare_ids);
    if (target->kind == TARGET_CGROUP)
        tdelete(target, &targets->by_path, compare_paths);
    target_free(target);
    targets->version++;
}

static void end(struct targets *targets, struct target *target)
{
    /* A child that PAPI or a program with the DSO has forked may hold the descriptor too. */
    if (target->kind == TARGET_PROCESS)
        epoll_ctl(targets->epoll_fd, EPOLL_CTL_DEL, target->fd, NULL);
    target_end(target);
    vec_remove(&targets->live, target);
    vec_append(&targets->ended, target);
    common_wake_in(targets->common, targets->ended.count > ENDED_LIMIT ? 0 : LINGER);
}

static void start(struct targets *targets, struct target *target, int fd, struct vec *started)
{
    if (tree_find(&targets->by_id, target, compare_ids))
        vec_remove(&targets->ended, target);
    tree_add(&targets->by_id, target, compare_ids);
    target_start(target, fd);
    vec_append(&targets->live, target);
    vec_append(started, target);
    targets->version++;
    common_wake_in(targets->common, 0);
}

/* Ends a target, which may be NULL, if that is overdue. */
static bool runs_on(struct targets *targets, struct target *target)
{
    if (target && target_is_live(target) && (target->detached || target_is_gone(target)))
        end(targets, target);
    return target && target_is_live(target);
}

static int check_room(const struct targets *targets, struct reason *why)
{
    if (targets->live.count >= TARGET_LIMIT)
        return reason_set(why, -ENOSPC, "more than %d processes and cgroups would be attached; detach some",
                          TARGET_LIMIT);
    return alloc_restock() ? 0 : reason_set(why, -ENOMEM, "the agent is out of memory");
}

static int open_process(pid_t pid, char command[COMMAND_SIZE], struct reason *why)
{
    const int fd = (int)syscall(SYS_pidfd_open, pid, 0);
    const int error = fd < 0 ? errno : ESRCH;

    if (fd >= 0 && tasks_command(pid, command) == 0 &&
        !target_is_gone(&(struct target){.kind = TARGET_PROCESS, .fd = fd}))
        return fd;
    if (fd >= 0)
        close(fd);
    if (error == EINVAL || error == ENOENT)
        return reason_set(why, -ESRCH, "%d is a thread; attach its process", pid);
    if (error == ESRCH)
        return reason_set(why, -ESRCH, "there is no process %d", pid);
    return reason_set(why, -error, "process %d cannot be attached (%s)", pid, strerror(error));
}

int targets_start_process(struct targets *targets, pid_t pid, struct vec *started, struct reason *why)
{
    struct target *target = targets_find(targets, TARGET_PROCESS, pid);
    char command[COMMAND_SIZE];

    if (runs_on(targets, target))
        return 0;

    const int error = check_room(targets, why);
    const int fd = error < 0 ? error : open_process(pid, command, why);
    if (fd < 0)
        return fd;
    if (epoll_ctl(targets->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.fd = pid}}) < 0) {
        close(fd);
        return reason_set(why, -ENOMEM, "the kernel cannot watch process %d", pid);
    }

    /* Unless it was only detached, this is another process that has got the same PID. */
    if (target && !target->detached) {
        forget(targets, target);
        target = NULL;
    }

    char *name = escape_text(command, " ,");
    start(targets, target ? target : target_new(targets->common, TARGET_PROCESS, pid, name), fd, started);
    free(name);
    return 0;
}

static struct target *new_cgroup(struct targets *targets, const char *name)
{
    uint32_t id = text_hash(name);

    while (targets_find(targets, TARGET_CGROUP, (int)(id & INT32_MAX)))
        id++;
    return tree_add(&targets->by_path,
                    target_new(targets->common, TARGET_CGROUP, (int)(id & INT32_MAX), name), compare_paths);
}

int targets_start_cgroup(struct targets *targets, const char *name, struct vec *started, struct reason *why)
{
    struct target *target = find_cgroup(targets, name);

    if (runs_on(targets, target))
        return 0;

    const int fd = cgroups_open_folder(targets->cgroups, name);
    if (fd == -ENOENT)
        return 0;
    if (fd < 0)
        return reason_set(why, fd, "cgroup %s cannot be opened (%s)", reason_quote(name).text, strerror(-fd));

    const int error = check_room(targets, why);
    if (error < 0)
        close(fd);
    else
        start(targets, target ? target : new_cgroup(targets, name), fd, started);
    return error;
}

void targets_detach(struct targets *targets, const struct vec *detached)
{
    vec_for_each (struct target, target, detached) {
        if (target_is_live(target) && common_has_time(targets->common))
            end(targets, target);
        target->detached = true;
        targets->version++;
    }
}

int targets_watch_cgroups(struct targets *targets, struct reason *why)
{
    const int error = targets->cgroups ? 0 : cgroups_open(&targets->cgroups, why);

    if (error < 0)
        return error;
    if (epoll_ctl(targets->epoll_fd, EPOLL_CTL_ADD, cgroups_fd(targets->cgroups),
                  &(struct epoll_event){EPOLLIN, {.fd = 0}}) < 0 &&
        errno != EEXIST)
        return reason_set(why, -ENOMEM, "the kernel cannot watch for cgroups");
    return 0;
}

void targets_unwatch_cgroups(struct targets *targets)
{
    if (targets->cgroups && targets->patterns.count == 0) {
        cgroups_close(targets->cgroups);
        targets->cgroups = NULL;
    }
}

bool targets_want_cgroup(const struct targets *targets, const char *name)
{
    vec_for_each (const char, pattern, &targets->patterns)
        if (pattern_matches(pattern, name))
            return true;
    return false;
}

static void drain_cgroups(struct targets *targets)
{
    struct vec names = {0};
    struct vec started = {0};
    struct reason why;
    const int error = cgroups_drain(targets->cgroups, &targets->patterns, &names);

    if (error == -EOVERFLOW)
        vec_for_each (const struct target, target, &targets->live)
            if (target->kind == TARGET_CGROUP)
                vec_append(&names, alloc_text(target->name));
    targets->missed += error < 0 && error != -EOVERFLOW;
    vec_for_each (const char, name, &names)
        if (targets_want_cgroup(targets, name) && targets_start_cgroup(targets, name, &started, &why) < 0)
            targets->missed++;
    vec_clear(&started);
    vec_free_items(&names);
}

void targets_drain(struct targets *targets)
{
    struct epoll_event news[NEWS_AT_ONCE];
    int count;

    if (targets->live.count == 0 && !targets->cgroups)
        return;
    do {
        count = epoll_wait(targets->epoll_fd, news, NEWS_AT_ONCE, 0);
        for (int i = 0; i < count; i++) {
            if (news[i].data.fd == 0)
                drain_cgroups(targets);
            else
                end(targets, targets_find(targets, TARGET_PROCESS, news[i].data.fd));
        }
    } while (count > 0 && common_has_time(targets->common));
}

static void forget_the_old(struct targets *targets)
{
    const uint64_t now = targets->common->clock->now();

    while (targets->ended.count > 0) {
        struct target *oldest = targets->ended.items[0];

        if (oldest->ended_at + LINGER > now && targets->ended.count <= ENDED_LIMIT) {
            common_wake_in(targets->common, oldest->ended_at + LINGER - now);
            return;
        }
        forget(targets, oldest);
    }
}

int targets_sync(struct targets *targets, struct reason *why)
{
    forget_the_old(targets);
    /* The newest first: they are the ones that are counting nothing yet. */
    for (size_t i = targets->live.count; i-- > 0 && common_has_time(targets->common);) {
        struct target *target = targets->live.items[i];
        const int error = target->detached ? 0 : target_sync(target, why);

        if (target->detached)
            end(targets, target);
        if (error < 0 && !target_is_gone(target))
            return error;
    }
    return 0;
}

void targets_zero(struct targets *targets)
{
    vec_for_each (struct target, target, &targets->live)
        target_zero(target);
    vec_for_each (struct target, target, &targets->ended)
        target_zero(target);
    targets->missed = 0;
}
