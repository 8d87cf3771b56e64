/* What one fetch says of one target. A number that it does not have is NAN. */
#pragma once

#include "util/cgroup_files.h"

struct event_sample {
    long double total;
    long double enabled;
    long double running;
    long double lacks;
    long double since; /* it changes at each gap in the machine's counters */
};

struct sample {
    double time;
    bool is_there;
    bool has_state;
    bool has_ended;
    long double serial; /* it changes when the totals start again from 0 */
    long double since;  /* it changes at each gap in the target's counters */
    /* In seconds. */
    long double start;
    long double elapsed;
    long double runs;
    long double times[CGROUP_TIMES]; /* in nanoseconds */
    struct event_sample events[];    /* one for each column */
};
