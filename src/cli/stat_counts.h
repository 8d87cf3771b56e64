/* What stat has the agent count. It does so for this client only, so any end of this program undoes it. */
#pragma once

#include "cli/metrics/plan.h"
#include "cli/query.h"
#include "cli/tally.h"
#include "cli/verbs.h"

struct stat_counts {
    const struct target *target;
    struct vec metrics;
    struct query query;
    struct query of_threads; /* with --threads */
    struct metric *idle;     /* for the machine and the root cgroup, or NULL */
    struct reason left_out;  /* why the default events lack the hardware's */
    struct plan plan;
    struct vec deeper; /* the events that topdown2 and memory_stalls have here */
    int id;            /* of the instance */
};

void stat_counts_enable(struct stat_counts *counts, const struct command *command,
                        const struct target *target);
/* The PID is the process's or the command's. Returns once the counters are open. */
int stat_counts_attach(struct stat_counts *counts, pid_t pid, struct reason *why);
void stat_counts_close(struct stat_counts *counts);
