/* What the totals of a report say: IPC, top-down, miss rates, FLOPS, and what bounds it. */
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

/* NAN if the totals do not give it. */
double answers_compute(const struct report *report, const struct formula *formula);
void answers_work_out(struct report *report);
