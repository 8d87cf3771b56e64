/* Where the time went that a target did not spend on a CPU. */
#pragma once

#include "util/cgroup_files.h"

/* All in seconds. Zeroed, nothing is known. */
struct waiting {
    double elapsed;
    /* Summed over the threads. */
    double running;
    double runnable;      /* and not running */
    double lived;         /* by the threads that did the work, so that idle ones count for nothing */
    double throttled;     /* of the elapsed time */
    const char *why_none; /* or NULL */
};

/* Of the elapsed time of an average thread. */
struct waiting_shares {
    double cpu;
    double throttled;
    double blocked;
};

/* From the growth of a cgroup's times, in nanoseconds. They must cover most of `elapsed` seconds. */
struct waiting waiting_of_cgroup(const double times[CGROUP_TIMES], double elapsed);
/* For a command that ended after so many seconds. /proc has it until its counts have been read. */
void waiting_shorten(struct waiting *waiting, double elapsed);
/* For times from /proc, which lack short-lived threads. `running` is the whole, or NAN. */
void waiting_complete(struct waiting *waiting, double running);
/* NAN where nothing is known. */
struct waiting_shares waiting_shares(const struct waiting *waiting);
