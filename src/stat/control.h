/*
 * Changes of what is wanted. Each is checked against every limit that can be known, and then committed whole.
 * What the kernel refuses after that shows in the states and the problems, and is tried again.
 *
 * Call reconcile_begin_request() first. A vec of events holds each once, and the catalog keeps them.
 */
#pragma once

#include "events/selection.h"
#include "stat/collector.h"

enum {
    LEASE_LIMIT = 32
};

/* Returns -EOPNOTSUPP if the engine can count nothing on this machine. */
int collector_check_engine(const struct collector *collector, struct reason *why);

int collector_enable(struct collector *collector, const struct selection *selection, struct reason *why);
/* Starts those that are off, on a lease that lasts while their evsels have `clients`. */
int collector_enable_for_client(struct collector *collector, const struct selection *selection, bool is_user,
                                struct reason *why);
void collector_disable(struct collector *collector, const struct vec *events);
/* Also removes the thresholds. */
void collector_reset(struct collector *collector);
int collector_set_multiplex(struct collector *collector, bool multiplex, struct reason *why);
void collector_set_paused(struct collector *collector, bool paused);
/* The lists are as users type them. */
int collector_hold(struct collector *collector, const char *list, struct reason *why);
int collector_release(struct collector *collector, const char *list, struct reason *why);

/*
 * The list is as users type it: PIDs, cgroup paths or globs, and words. For `is_strict`, see struct
 * attach_plan. Unless `words` is NULL, it gets a copy of each as attach_list() spells it.
 */
int collector_attach(struct collector *collector, const char *list, enum asker asker, bool is_strict,
                     struct vec *words, struct reason *why);
/* Unless it is `exact`, a glob also takes away the paths and globs that it matches. */
int collector_detach(struct collector *collector, const char *list, bool exact, struct reason *why);
/* A period for each event; 0 removes its threshold. */
int collector_set_thresholds(struct collector *collector, const struct vec *events, const uint64_t *periods,
                             struct reason *why);

/* Extends the leases of the events that are on. */
void collector_renew(struct collector *collector, const struct vec *events);
/* Starts those that are off, on a lease. Returns -E2BIG, and starts none, past LEASE_LIMIT. */
int collector_lease(struct collector *collector, const struct vec *events, struct reason *why);
