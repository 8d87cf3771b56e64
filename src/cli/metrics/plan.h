/* The metrics that -M has named. A function that returns no error says what is wrong and exits. */
#pragma once

#include "cli/metrics/solver.h"

/* One metric, for one kind of core. */
struct wanted {
    struct question question;
    char *name;
    bool is_named;      /* and not only in a group that was */
    bool has_threshold; /* that can be worked out here */
    char *refusal;      /* or NULL */
    struct vec inputs;  /* of its formula */
    struct vec of_threshold;
};

/* Zeroed, it has no metric. */
struct plan {
    struct machine machine;
    struct solver solver;
    struct vec wanted;
};

/* Returns -ENOENT if there is no table. The caller closes the plan in any case. */
int plan_open(struct plan *plan, enum scope scope, struct window window, struct reason *why);
void plan_close(struct plan *plan);
/* Appends a struct wanted for each kind of core that has the metric, unless the plan has it. */
void plan_add_metric(struct plan *plan, const struct perf_metric *metric, bool is_named);
/* Opens it with the metrics and groups of the list, unless that is NULL. It exits if a named one is refused.
 */
void plan_choose(struct plan *plan, const char *list, enum scope scope, struct window window);
/* The metrics of another plan, which must outlast it, for another scope. */
void plan_copy(struct plan *plan, const struct plan *other, enum scope scope);
/* Refuses the metrics with an event that is not among those, for that cause. It exits if a named one is
 * refused. */
void plan_keep_counted(struct plan *plan, const struct vec *events, const char *cause);
/* Appends each event that the metrics need, unless the vec has it, for the caller to free. */
void plan_list_events(const struct plan *plan, struct vec *events);
/* Turns those on until the program ends. */
void plan_enable(const struct plan *plan);
/* Says why the members of a group were left out, on stderr. */
void plan_print_refusals(const struct plan *plan);

/* Sets the report's metrics, from its totals and its elapsed time. */
void plan_work_out(struct plan *plan, struct report *report);
