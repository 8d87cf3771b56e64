/*
 * All that is counted: wanted events times targets give counts.
 *
 * control.c changes what is wanted, reconcile.c has the back ends follow, and aggr.c gives the values.
 */
#pragma once

#include "backend/tracepoint_refs.h"
#include "sample/threshold.h"
#include "stat/counts.h"
#include "stat/evlist.h"
#include "stat/holds.h"
#include "target/viewer.h"

struct collector_settings {
    uint32_t lease_seconds; /* how long a fetched event stays on; 0: a fetch starts nothing */
    bool multiplex;
    enum attribution_choice attribution;
};

/* Only reconcile.c uses it. */
struct reconcile {
    uint64_t deadline;
    uint64_t opens_until; /* a change is checked until the deadline, and carried out until then */
    bool pending;
    uint64_t retry_at;
    uint64_t retry_delay;
    uint64_t release_at;
    uint64_t rings_quiet_until;
    uint64_t suspended;
    uint64_t stall_check_at;
    uint64_t search_at; /* the earliest next search for cgroups that were missed */
    uint64_t search_delay;
    bool lacks_room; /* for some target */
};

/* Of the events for targets, as the request's client sees them. aggr.c works it out once in a generation. */
struct outlook {
    uint64_t generation;
    uint64_t view;
    bool has_values;
    bool is_held;
    struct vec doubtful; /* evsels that can lack a value though they are read */
};

struct collector {
    struct backend_env env; /* first, so that has_time() can find the deadline */
    struct reconcile reconcile;
    uint64_t request;     /* the number of the one under way */
    uint64_t version;     /* of the events that are on, the thresholds and the online CPUs */
    struct viewer viewer; /* its client */
    uint64_t view;        /* it grows with each viewer */

    struct collector_settings settings;
    bool paused;
    struct holds holds;   /* reconcile.c has env.is_held follow them */
    struct vec impliable; /* events; see implied.h */
    struct evsels evsels;
    struct evlist evlist;
    struct cost cost;
    size_t other_descriptors; /* that are not counters, or may be needed for a moment */

    struct counts counts;  /* the machine's */
    struct vec machine;    /* its struct sets; the first has the chosen engine */
    struct faults *faults; /* faults.c's, or NULL */
    struct targets targets;
    void *endings; /* ending.c's */
    struct vec thresholds;
    struct vec removed_thresholds; /* until they are closed */
    uint64_t last_serial;
    struct tracepoint_refs tracepoint_refs;

    struct outlook outlook;
    struct table ahead; /* ahead.c's, by slot */
    bool is_starved;    /* as a read has seen, for reconcile.c to repair */
};

/* `engine` counts the events of the cores. */
struct collector *collector_new(const struct backend *engine, struct host *host,
                                struct collector_settings settings);
/* After reconcile_close_all(). */
void collector_free(struct collector *collector);

/* The machine's sets that take the event. */
struct sets *collector_machine_sets(const struct collector *collector, const struct event *event);
/* Appends every struct sets: the machine's first, then those of thresholds and of targets. */
void collector_all_sets(struct collector *collector, struct vec *all);
/* Appends the evsels that the request's client sees as on. */
void collector_list_shown(const struct collector *collector, struct vec *evsels);
/* Whether any kernel counter should be open. */
bool collector_running(const struct collector *collector);
struct threshold *collector_find_threshold(const struct collector *collector, const struct event *event);
/* Whether a hold keeps the threshold from recording. */
bool collector_hold_threshold(const struct collector *collector, const struct threshold *threshold);
/* Zeroes a target's totals. */
void collector_zero_target(struct collector *collector, struct target *target);
/* Whether a controller has fetched it within the time of a lease. */
bool collector_has_lease(const struct collector *collector, const struct evsel *evsel, uint64_t now);
/* NEVER for an event that has no lease, or that a client keeps on. */
uint64_t collector_lease_end(const struct collector *collector, const struct evsel *evsel);

/* Whether the request's client may know that the event is on. */
static inline bool collector_shows(const struct collector *collector, const struct evsel *evsel)
{
    return collector->viewer.is_controller || !evsel->is_private || evsel->shown_in == collector->view;
}

static inline bool collector_shows_threshold(const struct collector *collector,
                                             const struct threshold *threshold)
{
    return collector->viewer.is_controller || threshold->is_stored;
}
