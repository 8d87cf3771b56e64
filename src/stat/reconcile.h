/*
 * Brings the open counters into line with what is wanted. Only this file knows about deadlines, retries and
 * what is still to be done. Work that does not fit a request goes on between requests.
 */
#pragma once

#include "stat/collector.h"

enum {
    RECONCILE_WATCH_COUNT = 4 + ATTRIBUTION_COUNT
};

/* Once, after collector_new(). */
void reconcile_start(struct collector *collector);
/* At exit, however long it takes. */
void reconcile_close_all(struct collector *collector);

/* Catches up a little, and starts the time in which a store or auto-enable may be checked and applied. */
void reconcile_begin_request(struct collector *collector);
/* Starts that time anew, after a step that cannot be cut short. */
void reconcile_begin_change(struct collector *collector);
/*
 * Before each step of a start, a restore or a reload. It is checked as a store is, and opens counters only in
 * what is left of the request or of the idle time.
 */
void reconcile_begin_step(struct collector *collector);
/* Whether anything is left of that. */
bool reconcile_has_time_for_step(const struct collector *collector);
/* Starts the time in which a fetch may read. */
void reconcile_begin_reading(struct collector *collector);
/* Whether the fetch is so far past that time that it must give up its other work too. */
bool reconcile_is_overdue(const struct collector *collector);
/* After a change of the targets, or else of the evlist, the thresholds or the pause. */
void reconcile_apply(struct collector *collector, bool only_targets);
/* After a change of the holds. */
void reconcile_apply_holds(struct collector *collector);
/* Has all counters opened anew if the machine has been suspended. */
void reconcile_check_suspend(struct collector *collector);
/* For CPUs that have come or gone. The kernel never restarts the counters of one that did both unseen. */
void reconcile_note_cpus(struct collector *collector, const struct cpu_list *cpus);

/* Between requests: does a little of what is due. Returns the clock's time for the next call, or NEVER. */
uint64_t reconcile_idle(struct collector *collector);
/* For a trial: does all that is due, however long it takes. */
void reconcile_finish(struct collector *collector);
/* Descriptors, or -1, that call for reconcile_idle() when they are readable. */
void reconcile_watch(const struct collector *collector, int fds[RECONCILE_WATCH_COUNT]);
