/* The mean of several runs' reports, and their spread. */
#pragma once

#include "cli/report.h"

/* Zeroed, it has no number. */
struct spread {
    unsigned int count;
    long double mean;
    long double squares; /* of the distances from it */
};

void spread_add(struct spread *spread, long double number);
/* Of a sample, so NAN for fewer than two. */
double spread_stddev(const struct spread *spread);

struct repeats {
    struct report report; /* which is the mean after each run */
    struct spread *totals;
    struct spread elapsed;
    struct spread answers[ANSWER_COUNT];
    struct spread *metrics; /* two for each: of its value, and of whether that was past its threshold */
};

void repeats_init(struct repeats *repeats, const struct vec *columns);
/* The run has its answers. What one run lacks, the mean lacks. */
void repeats_add(struct repeats *repeats, const struct report *run);
void repeats_clear(struct repeats *repeats);
