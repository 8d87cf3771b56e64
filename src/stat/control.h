/*
 * Changes of what is wanted. Each is checked against every limit that can be known, and then committed whole.
 * What the kernel refuses after that shows in the states and the problems, and is tried again.
 *
 * Call reconcile_begin_request() first. A vec of events holds each once, and the catalog keeps them.
 */
#pragma once

#include "events/selection.h"
#include "stat/counters.h"

enum {
    LEASE_LIMIT = 32
};

/* Returns -EOPNOTSUPP if the engine can count nothing on this machine. */
int counters_check_engine(const struct counters *counters, struct reason *why);

int counters_enable(struct counters *counters, const struct selection *selection, struct reason *why);
/* Starts those that are off, on a lease that lasts while their evsels have `clients`. */
int counters_enable_for_client(struct counters *counters, const struct selection *selection,
                               struct reason *why);
void counters_disable(struct counters *counters, const struct vec *events);
/* Also removes the thresholds. */
void counters_reset(struct counters *counters);
int counters_set_multiplex(struct counters *counters, bool multiplex, struct reason *why);
void counters_set_paused(struct counters *counters, bool paused);
/* The lists are as users type them. */
int counters_hold(struct counters *counters, const char *list, struct reason *why);
int counters_release(struct counters *counters, const char *list, struct reason *why);

/* The list is as users type it: PIDs, cgroup paths or globs, and words. */
int counters_attach(struct counters *counters, const char *list, bool must_exist, struct reason *why);
/* Unless it is `exact`, a glob also takes away the paths and globs that it matches. */
int counters_detach(struct counters *counters, const char *list, bool exact, struct reason *why);
/* A period for each event; 0 removes its threshold. */
int counters_set_thresholds(struct counters *counters, const struct vec *events, const uint64_t *periods,
                            struct reason *why);

/* Extends the leases of the events that are on. */
void counters_renew(struct counters *counters, const struct vec *events);
/* Starts those that are off, on a lease. Returns -E2BIG, and starts none, past LEASE_LIMIT. */
int counters_lease(struct counters *counters, const struct vec *events, struct reason *why);
