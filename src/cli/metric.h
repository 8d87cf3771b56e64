/* What the sources of metrics have in common. */
#pragma once

#include <math.h>
#include <pcp/pmapi.h>

#include "util/util.h"

/* PCP 7 has a timespec where PCP 6 has a timeval. */
typedef __typeof__(((pmOptions *)NULL)->start) pcp_time;

#define source_seconds(time)                                                                                 \
    _Generic(*(time), struct timeval : pmtimevalToReal, default : pmtimespecToReal)(time)

static inline pcp_time source_time(double seconds)
{
    pcp_time time;

    _Generic(time, struct timeval : pmtimevalFromReal, default : pmtimespecFromReal)(seconds, &time);
    return time;
}

struct metric {
    char *name;
    pmDesc desc;           /* its PMID is PM_ID_NULL while the open archive lacks it */
    int place;             /* in the last fetch that had it */
    unsigned int bound_in; /* the archive whose PMID it has, by the number of its opening */
};

/* Times of day. As -S and -T give them, the start may be 0 and the finish INFINITY. */
struct window {
    double start;
    double finish;
};

static inline bool window_is_chosen(struct window window)
{
    return window.start > 0 || isfinite(window.finish);
}
