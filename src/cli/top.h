/* The parts of the verb top. top.c turns each two samples into a ranking. */
#pragma once

#include "cli/metrics/plan.h"
#include "cli/query.h"
#include "cli/tally.h"
#include "cli/verbs.h"

struct top {
    const struct command *command;
    struct target target; /* with --threads */
    struct vec metrics;
    struct query query; /* its first column sorts */
    struct reason no_ipc;
    struct plan plan;

    /* For cgroups, the same events of the machine. */
    struct query machine_query;
    struct tally machine;
    struct metric *idle;
};

/* Opens the queries, and has the agent count their events if this client may. */
void top_choose_metrics(struct top *top);

/* What the machine has counted beyond these rows of cgroups. `idle` is in nanoseconds, or NAN. */
void top_work_out_rest(struct report *rest, const struct report *machine, const struct vec *rows,
                       long double idle);
