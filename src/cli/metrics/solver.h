/* Works out metrics for one scope: first which events they need, and then their values from a report's
 * totals. */
#pragma once

#include "cli/metrics/inputs.h"
#include "cli/metrics/machine.h"
#include "cli/report.h"

/* Zeroed but for the machine and the inputs' first two fields, it is empty. */
struct solver {
    const struct machine *machine;
    struct inputs inputs;

    /* Of the present question. */
    const struct report *report; /* NULL while it looks for the events */
    struct vec *needed;
    bool is_timed; /* it has asked for the elapsed time */
    void *values;  /* of the metrics that it has met */
    struct reason why;
};

/* A formula of a metric, for one kind of core or for ANY_KIND. */
struct question {
    const struct perf_metric *metric;
    const struct expr *expr;
    uint32_t kind;
};

/* Includes each struct input whose count it takes. Returns -EOPNOTSUPP if it can have no value here. */
int solver_list_needs(struct solver *solver, struct question question, struct vec *inputs,
                      struct reason *why);
/* NAN and why if it has none. */
double solver_value(struct solver *solver, struct question question, const struct report *report,
                    struct reason *why);
