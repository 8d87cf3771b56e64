#include "cli/schedstat.h"

#include <inttypes.h>
#include <math.h>

#include "cli/proc.h"
#include "cli/proc_cgroup.h"
#include "util/pid_namespace.h"

/* /proc gives a thread's start to this. */
#define TICK (10 * MILLISECOND)

/* A CPU has much of the waiting if the one with the most has less than so many times that. */
#define MUCH_WAITING 4

struct times {
    uint64_t running;
    uint64_t runnable;
};

struct thread {
    int id; /* first, for tree_by_number() */
    struct proc_stat stat;
    struct times first; /* at `from` */
    struct times last;
    uint64_t pending; /* of a wait that the kernel has not added yet */
    uint64_t from;
    uint64_t seen_at;
    uint64_t seen_in; /* the look */
};

struct process {
    int pid;        /* the same */
    uint64_t start; /* plus 1, or 0 before its first look */
};

struct limit {
    char *cgroup; /* first, for tree_by_name() */
    uint64_t first;
    uint64_t last;
    uint64_t read_in;
};

static void add_thread(struct sums *sums, const struct thread *thread)
{
    const double running = (double)(thread->last.running - thread->first.running) / SECOND;
    const double runnable =
        ((double)(thread->last.runnable + thread->pending) - (double)thread->first.runnable) / SECOND;
    const double life = (double)(thread->seen_at - thread->from) / SECOND;
    /* A wait that began before the first look is added whole. */
    const double wanted = running + fmax(0, fmin(runnable, life - running));

    sums->running += running;
    sums->runnable += wanted - running;
    sums->busy += wanted > 0 ? wanted * wanted /
                                   fmax(life - (thread->first.running ? 0 : (double)TICK / SECOND), wanted)
                             : 0;
}

static void end_thread(struct schedstat *schedstat, struct thread *thread)
{
    add_thread(&schedstat->ended, thread);
    tdelete(thread, &schedstat->threads, tree_by_number);
    free(thread);
}

static struct thread *find_thread(struct schedstat *schedstat, pid_t id, const struct proc_stat *stat,
                                  struct times times, uint64_t now)
{
    struct thread *thread = tree_find(&schedstat->threads, &id, tree_by_number);
    const bool is_new = schedstat->looks > 1 && stat->start + TICK > schedstat->began_at;

    if (thread && thread->stat.start == stat->start && times.running >= thread->last.running &&
        times.runnable >= thread->last.runnable)
        return thread;
    if (thread)
        end_thread(schedstat, thread);
    thread = ALLOC(struct thread, .id = id, .stat = *stat,
                   .from = is_new ? MIN(MAX(stat->start, schedstat->began_at), now) : now, .seen_at = now);
    if (!is_new)
        thread->first = thread->last = times;
    return tree_add(&schedstat->threads, thread, tree_by_number);
}

/* Returns whether it has wanted a CPU since the last look. */
static bool look_at_thread(struct schedstat *schedstat, pid_t pid, pid_t id, uint64_t now)
{
    struct proc_stat stat;
    struct times times;
    char text[80];

    file_read(text, sizeof(text), "/proc/%d/task/%d/schedstat", pid, id);
    if (sscanf(text, "%" SCNu64 " %" SCNu64, &times.running, &times.runnable) != 2 ||
        !proc_read_stat(pid, id, &stat))
        return false;

    struct thread *thread = find_thread(schedstat, id, &stat, times, now);
    const uint64_t before = thread->last.runnable + thread->pending;
    const bool has_run = times.running > thread->last.running || stat.used > thread->stat.used ||
                         times.runnable > thread->last.runnable;
    /* The kernel adds a wait only when it ends, and a starved thread must not pass for a blocked one. */
    thread->pending =
        has_run
            ? 0
            : thread->pending + (stat.state == 'R' && thread->stat.state == 'R' ? now - thread->seen_at : 0);
    if (times.runnable + thread->pending > before) {
        schedstat->runnable += times.runnable + thread->pending - before;
        schedstat->waited_on[(unsigned int)stat.cpu % MOST_CPUS] +=
            (float)(times.runnable + thread->pending - before);
        CPUS_ADD(&schedstat->used, stat.cpu);
    }
    /* A zombie's life is over, but for the time since the last look. */
    if (stat.state != 'Z' || thread->stat.state != 'Z' || has_run)
        schedstat->alive_at = thread->seen_at = now;
    schedstat->live_threads += stat.state != 'Z';
    schedstat->is_readable = true;
    thread->stat = stat;
    thread->last = times;
    thread->seen_in = schedstat->looks;
    return has_run || stat.state == 'R';
}

static void read_limit(struct schedstat *schedstat, struct limit *limit)
{
    if (limit->read_in == schedstat->looks)
        return;

    const uint64_t throttled = cgroups_read_throttled(schedstat->root, limit->cgroup);
    if (limit->read_in == 0)
        limit->first = throttled;
    limit->last = MAX(limit->last, throttled);
    limit->read_in = schedstat->looks;
}

/* A process may move to a cgroup with a limit at any time. */
static void look_at_limit(struct schedstat *schedstat, pid_t pid)
{
    AUTO_FREE char *cgroup = proc_cgroup(pid, true);
    struct limit *limit = cgroup ? tree_find(&schedstat->limits, &cgroup, tree_by_name) : NULL;

    if (cgroup && !limit)
        limit = tree_add(&schedstat->limits, ALLOC(struct limit, .cgroup = alloc_text(cgroup)), tree_by_name);
    if (limit)
        read_limit(schedstat, limit);
}

/* Appends the children that are new. Returns false if it is gone. */
static bool look_at_process(struct schedstat *schedstat, struct process *process, struct vec *all,
                            uint64_t now)
{
    AUTO_FREE_ITEMS struct vec threads = {0};
    AUTO_FREE_ITEMS struct vec children = {0};
    const bool is_first = process->start == 0;
    bool is_active = is_first;
    struct proc_stat stat;

    if (!proc_read_stat(process->pid, process->pid, &stat) ||
        (process->start && process->start != stat.start + 1))
        return false;
    process->start = stat.start + 1;
    proc_list_threads(process->pid, &threads);
    vec_for_each (const int, id, &threads) {
        const bool has_run = look_at_thread(schedstat, process->pid, *id, now);

        if (has_run || is_first)
            proc_list_children(process->pid, *id, &children);
        is_active = is_active || has_run;
    }
    if (is_active)
        look_at_limit(schedstat, process->pid);
    vec_for_each (const int, pid, &children)
        if (!schedstat_has_process(schedstat, *pid))
            vec_append(all,
                       tree_add(&schedstat->processes, ALLOC(struct process, .pid = *pid), tree_by_number));
    return true;
}

void schedstat_look(struct schedstat *schedstat)
{
    const uint64_t now = clock_since_boot();
    AUTO_CLEAR struct vec processes = {0};
    AUTO_CLEAR struct vec threads = {0};

    schedstat->looks++;
    schedstat->live_threads = 0;
    tree_list(schedstat->processes, &processes);
    vec_for_each (struct process, process, &processes) {
        if (look_at_process(schedstat, process, &processes, now))
            continue;
        tdelete(process, &schedstat->processes, tree_by_number);
        free(process);
    }
    tree_list(schedstat->threads, &threads);
    vec_for_each (struct thread, thread, &threads)
        if (thread->seen_in != schedstat->looks)
            end_thread(schedstat, thread);
}

void schedstat_open(struct schedstat *schedstat, pid_t pid, const char *root)
{
    *schedstat = (struct schedstat){.root = root, .began_at = clock_since_boot()};
    if (pid_namespace_has_proc())
        tree_add(&schedstat->processes, ALLOC(struct process, .pid = pid), tree_by_number);
    schedstat_look(schedstat);
}

/* Of several cgroups, the one that was throttled most. */
static double take_throttled(struct schedstat *schedstat)
{
    AUTO_CLEAR struct vec limits = {0};
    uint64_t most = 0;

    tree_list(schedstat->limits, &limits);
    vec_for_each (struct limit, limit, &limits) {
        read_limit(schedstat, limit);
        most = MAX(most, limit->last - limit->first);
        limit->first = limit->last;
    }
    return (double)most / SECOND;
}

struct waiting schedstat_take(struct schedstat *schedstat)
{
    const double elapsed =
        (double)(MAX(schedstat->alive_at, schedstat->began_at) - schedstat->began_at) / SECOND;
    AUTO_CLEAR struct vec threads = {0};
    struct sums sums = schedstat->ended;

    tree_list(schedstat->threads, &threads);
    vec_for_each (struct thread, thread, &threads) {
        add_thread(&sums, thread);
        thread->first = (struct times){thread->last.running, thread->last.runnable + thread->pending};
        thread->from = thread->seen_at;
    }

    /* Threads that follow each other, as the steps of a script do, count as one. */
    const double wanted = sums.running + sums.runnable;
    const double lived = fmax(elapsed, sums.busy > 0 ? wanted * wanted / sums.busy : 0);
    /* The kernel adds up the time of a limit over the CPUs. */
    const double cpus = fmax(1, fmin(CPUS_COUNT(&schedstat->used), round(lived / elapsed)));
    const struct waiting waiting = {elapsed,
                                    sums.running,
                                    sums.runnable,
                                    lived,
                                    take_throttled(schedstat) / cpus,
                                    schedstat->is_readable ? NULL
                                                           : "/proc has no schedstat of it for this user"};

    schedstat->began_at = MAX(schedstat->alive_at, schedstat->began_at);
    schedstat->runnable = 0;
    schedstat->used = (struct cpus){0};
    schedstat->ended = (struct sums){0};
    return waiting;
}

struct cpus schedstat_take_cpus(struct schedstat *schedstat)
{
    struct cpus cpus = {0};
    float most = 0;

    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++)
        most = fmaxf(most, schedstat->waited_on[cpu]);
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++) {
        if (schedstat->waited_on[cpu] > most / MUCH_WAITING)
            CPUS_ADD(&cpus, cpu);
        schedstat->waited_on[cpu] = 0;
    }
    return cpus;
}

bool schedstat_has_process(const struct schedstat *schedstat, pid_t pid)
{
    return tree_find(&schedstat->processes, &pid, tree_by_number) != NULL;
}

static void free_limit(void *limit)
{
    free(((struct limit *)limit)->cgroup);
    free(limit);
}

void schedstat_close(struct schedstat *schedstat)
{
    tdestroy(schedstat->processes, free);
    tdestroy(schedstat->threads, free);
    tdestroy(schedstat->limits, free_limit);
}
