/* What the totals of a report say: IPC, top-down, miss rates, FLOPS, and where it waits. */
#pragma once

#include "cli/formulas.h"
#include "cli/report.h"

/* How an answer is shown. */
struct answer_form {
    const char *name; /* of its formula, and in JSON */
    double factor;
    const char *unit;
    const char *title;
    const char *heading; /* of its column in top, or NULL */
};

extern const struct answer_form answer_forms[ANSWER_COUNT];

/* NULL if it has no value. Of the names of one event, one with no gap is best. */
const struct total *answers_find_total(const struct report *report, const char *event);
/* Whether the columns have all events of its formula, and show the one that is particular to it. */
bool answers_has_events(const struct vec *columns, enum answer answer);
/* NAN if the totals do not give it. */
double answers_compute(const struct report *report, const struct formula *formula);
void answers_work_out(struct report *report);
