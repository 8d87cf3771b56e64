/* The processes that run on the CPUs on which a target waits, from /proc. */
#pragma once

#include "cli/report.h"
#include "cli/schedstat.h"

/* Zeroed but for its first members, it has had no look. */
struct neighbours {
    /* The target's own processes are those of which this says so, and those in the cgroup. */
    bool (*is_own)(void *context, pid_t pid);
    void *context;
    const char *cgroup; /* or NULL */

    void *processes;  /* by PID, as the last look had them */
    struct vec ended; /* those that are gone, and had used the CPUs */
    struct cpus cpus;
    uint64_t looked_at; /* or 0 */
    double seconds;     /* that the looks cover */
};

/* Adds what the others have used since the last look. `cpus` is empty if the target has waited on no new
 * ones. */
void neighbours_look(struct neighbours *neighbours, const struct cpus *cpus);
/* The next look is a first one. */
void neighbours_pause(struct neighbours *neighbours);
/* Appends the busiest as struct neighbour. The processes of a cgroup other than `own` count together. */
void neighbours_list(const struct neighbours *neighbours, const char *own, struct vec *busiest);
void neighbours_clear(struct neighbours *neighbours);
