/*
 * Reads /proc while stat counts. It has a thread of its own, so that a machine with many processes does not
 * delay the end of a run.
 */
#pragma once

#include <pthread.h>

#include "cli/neighbours.h"
#include "cli/target.h"

#define OBSERVER_GAP (20 * MILLISECOND)
/* From this share of the time on, the others on its CPUs are looked for. */
#define WAITS_FOR_OTHERS 0.05

/* Zeroed but for its first two members, it is stopped. */
struct observer {
    const struct target *target;
    bool names_neighbours;

    bool has_thread;
    pthread_t thread;
    pthread_mutex_t lock; /* of the next three */
    pthread_cond_t wake;
    bool is_stopping;
    struct schedstat schedstat;         /* for a process or a command */
    struct neighbours neighbours;       /* of all runs */
    char *cgroup;                       /* the target's, or NULL */
    uint64_t first_times[CGROUP_TIMES]; /* of a cgroup */
};

/* For one run. The PID is that of the process or the command. It does nothing for the machine. */
void observer_start(struct observer *observer, pid_t pid);
/* Starts its thread, which a run that is over at once can do without. */
void observer_go_on(struct observer *observer);
/* For a process or a command: its times since the start or the last call. */
struct waiting observer_take(struct observer *observer);
/* Returns whether threads of the process or the command were alive at the last look. */
bool observer_stop(struct observer *observer);
void observer_clear(struct observer *observer);
