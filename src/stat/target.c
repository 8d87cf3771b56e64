#include "stat/target.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/syscall.h>

#include "backend/bpf_blocks.h"
#include "stat/sets.h"
#include "sys/cgroups.h"

static struct target *new_target(enum target_kind kind, int id, const struct backend *backend,
                                 struct backend_env *env)
{
    struct target *target = ALLOC(struct target, .kind = kind, .id = id, .pidfd = -1);

    target->sets.model =
        (struct counter_set){.backend = backend,
                             .env = env,
                             .origins = 1U << ORIGIN_CORE | 1U << ORIGIN_TRACEPOINT | 1U << ORIGIN_PER_CPU,
                             .cpu = -1,
                             .report = counts_report,
                             .owner = &target->counts};
    return target;
}

bool target_has_exited(int pidfd)
{
    return poll(&(struct pollfd){.fd = pidfd, .events = POLLIN}, 1, 0) > 0;
}

/* If the pidfd's process still runs afterwards, /proc has told of that one. */
int target_open_pidfd(pid_t pid, struct process_stat *stat, int epoll_fd)
{
    const int fd = (int)syscall(SYS_pidfd_open, pid, 0);

    if (fd < 0)
        return -errno;

    int error = threads_stat(pid, stat);
    if (error == 0 && target_has_exited(fd))
        error = -ESRCH;
    if (error == 0 && epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.fd = pid}}) < 0)
        error = -errno;
    if (error < 0)
        close(fd);
    return error < 0 ? error : fd;
}

int target_open_process(struct target **opened, pid_t pid, struct process_tree *tree, int epoll_fd,
                        struct reason *why)
{
    struct process_stat stat;
    const int fd = target_open_pidfd(pid, &stat, epoll_fd);

    if (fd == -EINVAL || fd == -ENOENT)
        return reason_set(why, -ESRCH, "%d is a thread; attach its process", pid);
    if (fd == -ESRCH)
        return reason_set(why, -ESRCH, "there is no process %d", pid);
    if (fd < 0)
        return reason_set(why, fd, "process %d cannot be attached (%s)", pid, strerror(-fd));

    struct target *target =
        new_target(TARGET_PROCESS, pid, &perf_thread_backend, tree->records.sets.model.env);
    target->pidfd = fd;
    target->process = target->sets.model.process = process_new(tree, pid, &stat);
    target_rename(target, stat.command);
    *opened = target;
    return 0;
}

struct target *target_new_cgroup(int id, const char *name, char *folder, struct backend_env *env)
{
    struct target *target = new_target(TARGET_CGROUP, id, &perf_cpu_backend, env);

    target->name = alloc_text(name);
    target->uses_bpf = env->bpf != NULL;
    target->sets.model.cgroup = target->folder = folder;
    return target;
}

void target_close_pidfd(int *pidfd, int epoll_fd)
{
    if (*pidfd < 0)
        return;
    /* A child that PAPI or a program with the DSO has forked may hold the descriptor too. */
    epoll_ctl(epoll_fd, EPOLL_CTL_DEL, *pidfd, NULL);
    close(*pidfd);
    *pidfd = -1;
}

void target_free(struct target *target)
{
    if (target->process)
        process_free(target->process);
    counts_clear(&target->counts);
    free(target->end_trouble);
    free(target->trouble);
    free(target->folder);
    free(target->name);
    free(target);
}

bool target_counts(const struct target *target, struct bpf *bpf, const struct evsel *evsel,
                   struct reason *why)
{
    if (!target->uses_bpf)
        return sets_all_count(&target->sets, evsel, why);
    if (target->trouble) {
        reason_set(why, -ENOSPC, "%s", target->trouble);
        return false;
    }
    return bpf_blocks_count(bpf, target->kind == TARGET_PERPROC ? ROW_OF_PROCESS : ROW_OF_TARGET, evsel, why);
}

void target_check_start(struct target *target)
{
    target->start = cgroups_has_run(target->folder) ? START_MISSED : START_SEEN;
}

void target_begin(struct target *target, uint64_t now)
{
    if (target->began_at == 0) {
        target->began_at = now;
        target->began_on = now + clock_epoch_offset();
    }
    target->resumed_at = now;
}

uint64_t target_elapsed(const struct target *target)
{
    return target->elapsed + (target->is_live ? clock_now() - target->resumed_at : 0);
}

bool target_is_covered(const struct target *target, const struct evsel *evsel)
{
    return evsel->counting_since > 0 && evsel->counting_since <= target->began_at;
}

/* A target that lived wholly within a hold must not read 0. */
static bool has_final_count(const struct target *target, const struct evsel *evsel, struct ending ending,
                            struct reason *why)
{
    const struct count *count = counts_find(&target->counts, 0, evsel);

    if (backend_holds_back(ending.env, evsel) && !target->trouble) {
        reason_set(why, 0, "the PMU was held");
        return count && count_times(count, evsel->event).enabled > 0;
    }
    return (ending.is_paused && !target->trouble) || target_counts(target, ending.env->bpf, evsel, why);
}

static void note_final_counts(struct target *target, struct ending ending)
{
    struct reason why;

    vec_for_each (const struct evsel, evsel, &ending.evlist->evsels) {
        if (!event_follows_tasks(evsel->event))
            continue;

        const bool is_final = has_final_count(target, evsel, ending, &why);
        struct count *count = counts_get(&target->counts, 0, evsel);
        count->is_final = is_final;
        count->is_whole = target_is_covered(target, evsel);
        if (!is_final && !target->end_trouble)
            target->end_trouble = alloc_format("%s: %s", evsel->event->name, why.text);
    }
}

void target_end(struct target *target, struct ending ending)
{
    const bool was_counted = target->uses_bpf || target->sets.wanted ||
                             ((ending.is_paused || ending.env->is_held) && target->has_room);

    free(target->end_trouble);
    target->end_trouble = NULL;
    counts_set_final(&target->counts, was_counted && !target->trouble);
    if (was_counted)
        note_final_counts(target, ending);
    if (target->start == START_UNKNOWN)
        target->start = START_MISSED;
    sets_want(&target->sets, NULL);
    sets_reopen(&target->sets, NULL);
    target->is_live = target->has_room = false;
    target->ended_at = clock_now();
    target->elapsed += target->ended_at - target->resumed_at;
}

void target_backdate_end(struct target *target, uint64_t time)
{
    if (time >= target->resumed_at && time < target->ended_at)
        target->elapsed -= target->ended_at - time;
}

bool target_rename(struct target *target, const char *command)
{
    char *name = escape_text(command, " ,");
    const bool changes = !target->name || strcmp(name, target->name) != 0;

    free(changes ? target->name : name);
    target->name = changes ? name : target->name;
    return changes;
}
