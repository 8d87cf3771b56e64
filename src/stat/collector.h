/*
 * All that is counted: wanted events times targets give counts.
 *
 * control.c changes what is wanted, reconcile.c has the back ends follow, and aggr.c gives the values.
 */
#pragma once

#include "backend/tracepoint_refs.h"
#include "sample/threshold.h"
#include "stat/evlist.h"
#include "stat/holds.h"
#include "stat/perproc.h"
#include "stat/targets.h"

enum attribution_choice {
    ATTRIBUTION_AUTO,
    ATTRIBUTION_BPF,
    ATTRIBUTION_PERF,
};

struct collector_settings {
    uint32_t lease_seconds; /* how long a fetched event stays on; 0: a fetch starts nothing */
    bool multiplex;
    enum attribution_choice attribution;
};

/* Only attribution.c changes it. */
struct attribution {
    bool is_known; /* whether BPF can be used */
    bool can_use_bpf;
    bool needs_clocks;
    struct reason why_not;
    /* As far as the programs' numbers have been taken in. */
    uint64_t cgroups_missed;
    uint64_t lineages_lost;
};

/* Descriptors that the events take, on all CPUs. */
struct cost {
    size_t of_machine;
    size_t of_cgroup;
};

/* Only reconcile.c uses it. */
struct reconcile {
    uint64_t deadline;
    bool pending;
    uint64_t retry_at;
    uint64_t retry_delay;
    uint64_t release_at;
    uint64_t rings_quiet_until;
    uint64_t suspended;
    uint64_t stall_check_at;
    uint64_t processes_version; /* of the evlist that their groups were made from */
};

struct collector {
    struct backend_env env; /* first, so that has_time() can find the deadline */
    struct reconcile reconcile;
    uint64_t request;          /* the number of the one under way */
    uint64_t version;          /* of the events that are on, the thresholds and the online CPUs */
    uint64_t problems_version; /* of what problems_list() gives */

    struct collector_settings settings;
    bool paused;
    struct holds holds;   /* reconcile.c has env.is_held follow them */
    struct vec impliable; /* events; see implied.h */
    struct evsels evsels;
    struct evlist evlist;
    struct evlist of_processes; /* the same in their groups, while there are any */
    struct cost cost;
    size_t other_descriptors; /* that are not counters, or may be needed for a moment */

    struct counts counts; /* the machine's */
    struct vec machine;   /* its struct sets; the first has the chosen engine */
    struct targets targets;
    struct perproc perproc;
    struct attribution attribution;
    struct vec thresholds;
    struct vec removed_thresholds; /* until they are closed */
    uint64_t last_serial;
    struct tracepoint_refs tracepoint_refs;

    /* What a read has seen, for reconcile.c to repair. */
    struct cpu_list stopped_cpus;
    bool is_starved;

    struct table lent_read_in; /* by slot: the last round in which the counters lent to BPF worked */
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
/* Whether any kernel counter should be open. */
bool collector_running(const struct collector *collector);
struct threshold *collector_find_threshold(const struct collector *collector, const struct event *event);
/* Whether a hold keeps the threshold from recording. */
bool collector_hold_threshold(const struct collector *collector, const struct threshold *threshold);
/* NEVER for an event that has no lease, or that a client keeps on. */
uint64_t collector_lease_end(const struct collector *collector, const struct evsel *evsel);
