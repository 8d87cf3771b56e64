/* A tally's rates over time, in a bounded number of points: once there are too many, each two become one. */
#pragma once

#include "cli/job/facts.h"
#include "cli/tally.h"

/* Zeroed, it is empty. */
struct series {
    struct vec points;
    unsigned int halvings;
    unsigned int in_last; /* intervals */
};

/* Adds the tally's last interval. */
void series_take(struct series *series, const struct tally *tally, double start, double end);
/* Appends a struct moment for each point, and empties the series. */
void series_finish(struct series *series, const struct vec *columns, struct vec *moments);
