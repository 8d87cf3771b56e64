/*
 * Adds up the samples of one target. Only this file decides what a total covers.
 *
 * The agent's totals start from 0 with a target. So if that began within the window, its first sample counts
 * whole. Otherwise the first sample is only where the counting starts.
 */
#pragma once

#include "cli/report.h"
#include "cli/sample.h"

/* A sample has its time from the end of the fetch. A target can begin in a fetch, and yet not be in it. */
#define LONGEST_FETCH 5

/* What the last sample with a value had of one event. */
struct mark {
    struct event_sample last;
    long double target_since;
    bool is_due;   /* the target has run since */
    bool is_final; /* the target had ended */
    double growth; /* from the sample before the last to the last, or NAN if a part of that is not known */
};

struct tally {
    struct report report;
    const struct vec *columns;
    double
        from; /* where the window begins: a time of day, 0 for all time, or INFINITY for the first sample */
    bool is_watched; /* an earlier sample of the window would have had the target */

    bool has_samples;
    bool is_gone; /* the last sample did not have it */
    bool has_ended;
    bool was_restarted; /* its totals have started again from 0 before it ended */
    struct sample *last;
    struct mark *marks;
};

void tally_init(struct tally *tally, const struct vec *columns, double from);
void tally_clear(struct tally *tally);

/* When the target ended, or NAN if the sample does not tell. */
double tally_end_of(const struct sample *sample);
/* Returns whether the target may have run since the last sample. */
bool tally_take(struct tally *tally, const struct sample *sample);
/* Takes the sample only as the point from which the next one counts. */
void tally_skip(struct tally *tally, const struct sample *sample);
/* For what only the caller knows that all totals lack. */
void tally_mark(struct tally *tally, unsigned int lacks);
/* Marks the totals whose last part no sample has. */
void tally_finish(struct tally *tally);
/* Begins a new report at the last sample. */
void tally_restart(struct tally *tally);
