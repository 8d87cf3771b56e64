/* How two JSON reports of stat or job differ. */
#pragma once

#include <jansson.h>

#include "util/util.h"

/* A number of one report. */
struct figure {
    double value;  /* or NAN */
    double stddev; /* of its repeats, or NAN */
};

enum verdict {
    VERDICT_UNKNOWN, /* neither report has repeats */
    VERDICT_WITHIN_SPREAD,
    VERDICT_BEYOND_SPREAD,
};

struct change {
    const char *name; /* of the event or the answer, as the reports have it */
    const char *label;
    const char *unit;
    double factor; /* for the text */
    struct figure before;
    struct figure after;
    const char *why_none; /* why the two cannot be compared, or NULL */
};

/* Its texts point into the two reports. */
struct changes {
    struct change elapsed;
    struct vec events;
    struct vec answers;
    bool has_other_cpu;
    char *sentence;
};

/* Whether it has what a report of stat or job has. */
bool changes_is_report(const json_t *value);
void changes_work_out(struct changes *changes, const json_t *before, const json_t *after);
void changes_clear(struct changes *changes);

/* NAN if they cannot be compared, and infinite for a growth from 0. */
double change_percent(const struct change *change);
enum verdict change_verdict(const struct change *change);
