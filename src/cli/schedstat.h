/* The times of a process's threads and descendants, from the schedstat that the kernel keeps for each thread.
 */
#pragma once

#include <sched.h>

#include "cli/waiting.h"

enum {
    MOST_CPUS = 8192
};

struct cpus {
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
};

#define CPUS_ADD(list, cpu) CPU_SET_S((size_t)(cpu), sizeof(struct cpus), (list)->sets)
#define CPUS_HAVE(list, cpu) CPU_ISSET_S((size_t)(cpu), sizeof(struct cpus), (list)->sets)
#define CPUS_COUNT(list) CPU_COUNT_S(sizeof(struct cpus), (list)->sets)

struct schedstat {
    void *processes;  /* by PID */
    void *threads;    /* by TID */
    void *limits;     /* the cgroups that it was seen in */
    const char *root; /* of those, or NULL */
    uint64_t looks;
    bool is_readable;
    size_t live_threads;
    float waited_on[MOST_CPUS]; /* since schedstat_take_cpus() */

    /* Since schedstat_take(). The times are since boot. */
    uint64_t began_at;
    uint64_t alive_at; /* the last look that found a thread */
    uint64_t runnable;
    struct cpus used;
    struct sums {
        double running;
        double runnable;
        double busy; /* each thread's wanted time, times its share of that thread's life */
    } ended;
};

/* It has the first look. */
void schedstat_open(struct schedstat *schedstat, pid_t pid, const char *root);
void schedstat_look(struct schedstat *schedstat);
/* What the looks have seen since the last call. */
struct waiting schedstat_take(struct schedstat *schedstat);
/* The CPUs on which it has done much of its waiting since the last call. */
struct cpus schedstat_take_cpus(struct schedstat *schedstat);
bool schedstat_has_process(const struct schedstat *schedstat, pid_t pid);
void schedstat_close(struct schedstat *schedstat);
