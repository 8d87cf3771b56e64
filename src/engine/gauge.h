/*
 * One event on one CPU: turns the raw samples of its terms into counts.
 *
 * Each interval is scaled by its own share of time on the PMU. Scaling the lifetime total instead would
 * rewrite the past at every read, and so move counters backwards.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "events/event.h"

struct gauge_term {
    struct reading *source;  /* the engine's; NULL while nothing counts the term */
    struct reading *planned; /* the engine's to use while it rearranges counters */
    struct reading last;
    struct reading unscaled; /* not yet measured long enough to scale */
    uint64_t enabled;
    uint64_t running;
    bool has_run;
};

struct gauge {
    const struct event *event;
    long double count; /* since the last gauge_take() */
    struct gauge_term terms[];
};

enum gauge_state {
    GAUGE_COUNTING, /* also in a process or cgroup that has not run yet */
    GAUGE_WAITING,  /* for its first turn on the PMU */
    GAUGE_STARVED,  /* it has run, but not for so long that its total is out of date */
    GAUGE_CLOSED,
};

/* The caller frees it. */
struct gauge *gauge_new(const struct event *event);

/* Takes in what the old source has counted, and goes on from where the new one stands. */
void gauge_bind(struct gauge *gauge, size_t term, struct reading *source);
void gauge_unbind(struct gauge *gauge);
/* Takes in what the sources have counted since the last call. */
void gauge_advance(struct gauge *gauge);

/* Forgets all counts and times so far. */
void gauge_zero(struct gauge *gauge);

/* A formula that subtracts can make it negative. */
long double gauge_take(struct gauge *gauge);
enum gauge_state gauge_state(const struct gauge *gauge);
/* The times of the term that was measured least; `value` is 0. */
struct reading gauge_times(const struct gauge *gauge);
/* The time that terms have spent off the PMU. */
uint64_t gauge_missed(const struct gauge *gauge);
