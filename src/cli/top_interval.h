/* Follows all targets of top from one table to the next. */
#pragma once

#include "cli/top.h"

struct row {
    int id; /* first, for tree_by_number() */
    char *name;
    struct tally tally;
};

struct interval {
    struct vec rows; /* as the last sample had them */
    double start;    /* or NAN before the first sample */
    double end;
    bool has_values;
    bool was_restarted;             /* all processes have started again from 0 */
    long double idle[2], missed[2]; /* at the start and at the end */
    char *trouble;                  /* of the last sample, or NULL */
};

void interval_take(struct top *top, struct interval *interval, const pmResult *result);
/* At the last sample. */
void interval_begin_next(struct top *top, struct interval *interval);
/* The next sample is then the first. */
void interval_clear(struct interval *interval);
