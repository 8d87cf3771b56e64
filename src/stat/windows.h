/* What an event has counted on one CPU since a moment of the caller's choice, to compare it with another. */
#pragma once

#include "stat/counts.h"

/* Zeroed, it is that of an event that is off. */
struct window {
    bool is_measured;
    double count;   /* scaled */
    double most;    /* of one operand, and not scaled */
    uint64_t time;  /* that it was on */
    uint64_t turns; /* the same for operands that ran at the same moments; 0 if its own did not */
};

/* Where an event's operands stood at that moment. The caller frees it. */
struct window_start;

/* For a start that is NULL, or another event's, it makes one from when the count began. */
struct window window_measure(struct window_start **start, const struct evsel *evsel,
                             const struct count *count);
/* Does nothing for NULL. */
void window_restart(struct window_start *start, const struct counts *counts, int cpu);

/* False if one of the two was turned on later. */
bool windows_are_aligned(struct window a, struct window b);
bool windows_ran_together(struct window a, struct window b);
/* Whether they have counted enough for their ratio to mean something. */
bool windows_can_compare(struct window a, struct window b);
