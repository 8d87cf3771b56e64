/* How much of the time the totals cover. Call reconcile_begin_request() first. */
#pragma once

#include "stat/collector.h"

struct coverage {
    uint64_t enabled;   /* the time for which the target ran while the event was on */
    uint64_t running;   /* the part of that in which it was measured */
    bool has_times;     /* only an event that takes turns on a PMU has those two */
    unsigned int lacks; /* of enum lack; only for a target */
    uint64_t since;     /* the time of day from which the machine's total has no gap, or 0 in a gap */
};

/* False unless the event is on. */
bool coverage_of_machine(struct collector *collector, const struct event *event, struct coverage *coverage);
/* False unless the event is one for targets, and is on or has a value. */
bool coverage_of(struct collector *collector, const struct event *event, struct target *target,
                 struct coverage *coverage);
/* As "late,TOT_INS=50/100,TOT_CYC=70/70:partial"; the help text has the format. The caller frees it. */
char *coverage_describe(struct collector *collector, struct target *target);
