#include "cli/neighbours.h"

#include "cli/proc.h"
#include "cli/proc_cgroup.h"

/* Of one CPU. Below that, the steps of a tick could make anyone a neighbour. */
#define LEAST_USE 0.05

enum {
    NAMED = 3
};

struct process {
    int pid; /* first, for tree_by_number() */
    struct proc_stat stat;
    uint64_t seen_at;
    uint64_t growth; /* since the look before */
    double seconds;  /* on the target's CPUs */
    char *cgroup;    /* once it has been busy, or NULL */
};

static void free_process(void *process)
{
    free(((struct process *)process)->cgroup);
    free(process);
}

static void drop(struct neighbours *neighbours, struct process *process)
{
    tdelete(process, &neighbours->processes, tree_by_number);
    if (process->seconds > 0)
        vec_append(&neighbours->ended, process);
    else
        free_process(process);
}

static void look_at(struct neighbours *neighbours, pid_t pid, uint64_t now)
{
    struct process *process = tree_find(&neighbours->processes, &pid, tree_by_number);
    struct proc_stat stat;

    if (pid == getpid() || !proc_read_stat(pid, 0, &stat))
        return;
    if (process && process->stat.start != stat.start) {
        drop(neighbours, process);
        process = NULL;
    }
    if (!process)
        process = tree_add(&neighbours->processes, ALLOC(struct process, .pid = pid), tree_by_number);
    process->growth =
        neighbours->looked_at && stat.used > process->stat.used ? stat.used - process->stat.used : 0;
    process->stat = stat;
    process->seen_at = now;
    if (process->growth > 0 || stat.state == 'R') {
        free(process->cgroup);
        process->cgroup = proc_cgroup(pid, false);
    }
}

static bool is_own(const struct neighbours *neighbours, const struct process *process)
{
    const char *cgroup = neighbours->cgroup;

    if (!cgroup)
        return neighbours->is_own(neighbours->context, process->pid);
    return strcmp(cgroup, "/") == 0 ||
           (process->cgroup && strncmp(process->cgroup, cgroup, strlen(cgroup)) == 0 &&
            strchr("/", process->cgroup[strlen(cgroup)]));
}

/* Appends the CPU of each thread that wants one now, or else that of the thread that has run most. */
static void list_cpus(pid_t pid, struct vec *cpus)
{
    AUTO_FREE_ITEMS struct vec threads = {0};
    struct proc_stat busiest = {.cpu = -1};
    struct proc_stat stat;

    proc_list_threads(pid, &threads);
    vec_for_each (const int, thread, &threads) {
        if (!proc_read_stat(pid, *thread, &stat))
            continue;
        if (stat.state == 'R')
            vec_append(cpus, ALLOC(int, stat.cpu));
        if (stat.used >= busiest.used)
            busiest = stat;
    }
    if (cpus->count == 0 && busiest.cpu >= 0)
        vec_append(cpus, ALLOC(int, busiest.cpu));
}

static void find_cpus_of_cgroup(const struct neighbours *neighbours, const struct vec *all,
                                struct cpus *found)
{
    vec_for_each (const struct process, process, all) {
        AUTO_FREE_ITEMS struct vec cpus = {0};

        if ((process->growth > 0 || process->stat.state == 'R') && is_own(neighbours, process))
            list_cpus(process->pid, &cpus);
        vec_for_each (const int, cpu, &cpus)
            CPUS_ADD(found, *cpu);
    }
}

static void add_use(const struct neighbours *neighbours, struct process *process)
{
    AUTO_FREE_ITEMS struct vec cpus = {0};

    list_cpus(process->pid, &cpus);
    vec_for_each (const int, cpu, &cpus)
        if (CPUS_HAVE(&neighbours->cpus, *cpu))
            process->seconds += (double)process->growth / SECOND / (double)cpus.count;
}

void neighbours_look(struct neighbours *neighbours, const struct cpus *cpus)
{
    const uint64_t now = clock_now();
    AUTO_FREE_ITEMS struct vec pids = {0};
    AUTO_CLEAR struct vec all = {0};
    struct cpus found = *cpus;

    proc_list_processes(&pids);
    vec_for_each (const int, pid, &pids)
        look_at(neighbours, *pid, now);
    tree_list(neighbours->processes, &all);
    if (neighbours->cgroup)
        find_cpus_of_cgroup(neighbours, &all, &found);
    if (CPUS_COUNT(&found) > 0)
        neighbours->cpus = found;
    vec_for_each (struct process, process, &all) {
        if (process->seen_at != now)
            drop(neighbours, process);
        else if (process->growth > 0 && !is_own(neighbours, process))
            add_use(neighbours, process);
    }
    neighbours->seconds += neighbours->looked_at ? (double)(now - neighbours->looked_at) / SECOND : 0;
    neighbours->looked_at = now;
}

void neighbours_pause(struct neighbours *neighbours)
{
    neighbours->looked_at = 0;
}

static int by_seconds(const void *a, const void *b)
{
    const double left = (*(const struct process *const *)a)->seconds;
    const double right = (*(const struct process *const *)b)->seconds;

    return COMPARE(right, left);
}

static int by_cpus(const void *a, const void *b)
{
    const double left = (*(const struct neighbour *const *)a)->cpus;
    const double right = (*(const struct neighbour *const *)b)->cpus;

    return COMPARE(right, left);
}

void neighbours_list(const struct neighbours *neighbours, const char *own, struct vec *busiest)
{
    AUTO_CLEAR struct vec processes = {0};
    AUTO_CLEAR struct vec all = {0};
    void *by_cgroup = NULL;

    tree_list(neighbours->processes, &processes);
    vec_append_all(&processes, &neighbours->ended);
    vec_sort(&processes, by_seconds);
    vec_for_each (const struct process, process, &processes) {
        const bool is_grouped = process->cgroup && strcmp(process->cgroup, "/") != 0 &&
                                (!own || strcmp(process->cgroup, own) != 0);
        struct neighbour *neighbour =
            is_grouped ? tree_find(&by_cgroup, &process->cgroup, tree_by_name) : NULL;

        if (!(process->seconds > 0))
            break;
        if (!neighbour) {
            neighbour = ALLOC(struct neighbour, .cgroup = is_grouped ? alloc_text(process->cgroup) : NULL,
                              .command = escape_text(process->stat.name, " ,"), .pid = process->pid);
            vec_append(&all, is_grouped ? tree_add(&by_cgroup, neighbour, tree_by_name) : neighbour);
        }
        neighbour->processes++;
        neighbour->cpus += process->seconds / neighbours->seconds;
    }
    tree_clear(&by_cgroup);
    vec_sort(&all, by_cpus);
    vec_for_each (struct neighbour, neighbour, &all) {
        if (neighbour_index < NAMED && neighbour->cpus >= LEAST_USE)
            vec_append(busiest, neighbour);
        else
            neighbour_free(neighbour);
    }
}

void neighbours_clear(struct neighbours *neighbours)
{
    tdestroy(neighbours->processes, free_process);
    vec_for_each (struct process, process, &neighbours->ended)
        free_process(process);
    vec_clear(&neighbours->ended);
}
