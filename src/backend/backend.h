/*
 * The table of operations of every way to count.
 *
 * A back end opens, reads and closes the descriptors of a counter set, and reports by how much they have
 * grown. It keeps no totals, never sleeps, and tries nothing again by itself.
 */
#pragma once

#include "backend/evsel.h"

/* What reads the machine's counters beside the agent, and so must know which there are. */
struct group_reader {
    bool needs_clocks; /* a clock in each group that takes turns */
    /*
     * The counters of these perf_groups that have `members` take the place of the CPU's earlier ones. Returns
     * -EINPROGRESS, and changes nothing, if time runs out.
     */
    int (*take)(struct group_reader *reader, int cpu, const struct vec *groups, struct reason *why);
};

/* What all counter sets share. */
struct backend_env {
    struct host *host;
    uint64_t generation; /* a reading of this generation is fresh enough; raise it to have all read again */
    int rings_fd;        /* the epoll set of all ring buffers */
    struct group_reader *reader; /* or NULL */
    struct snapshots *snapshots;
    struct table timer_rings;     /* by CPU */
    bool is_held;                 /* the cores' PMU is left to other tools */
    struct cpu_list stopped_cpus; /* as reads have found them, for stat/reconcile.c to repair */
    /* To be asked before each descriptor. At a no, return -EINPROGRESS and go on at the next call. */
    bool (*has_time)(const struct backend_env *env);
};

/* Since the last report. */
struct difference {
    double value;
    uint64_t enabled;
    uint64_t running;
    /* Of an instantaneous event, in place of `value`. Below 0, a kernel counter has none. */
    const long double *latest;
};

/* Time that was measured for less than this part of its length is no basis for an estimate. */
#define LEAST_SHARE 1000

static inline bool difference_is_measured(struct difference difference)
{
    return difference.running >= difference.enabled || difference.running > difference.enabled / LEAST_SHARE;
}

/* Of one that is measured: what all of its time would have counted. */
static inline double difference_scale(struct difference difference)
{
    if (difference.running >= difference.enabled)
        return difference.value;
    return difference.value * ((double)difference.enabled / (double)difference.running);
}

/* One back end's counters for one target, and on one CPU if the back end is `per_cpu`. */
struct counter_set {
    const struct backend *backend;
    struct backend_env *env;
    unsigned int origins; /* a bit for each origin of event that it takes */
    int cpu;
    int component;
    const char *cgroup; /* its folder, or NULL */
    struct process *process;
    void (*report)(const struct counter_set *set, const struct evsel *evsel, size_t operand,
                   struct difference difference);
    /* Optional. It counts again after an error, and lacks the time in between. */
    void (*report_gap)(const struct counter_set *set);
    void *owner;

    /* The back end's. */
    void *state;        /* NULL while it holds nothing */
    uint64_t update_at; /* when it needs an update though nothing has changed, or 0 */
    bool stopped;       /* for good, as its CPU has been offline */

    /* For stat/reconcile.c. */
    bool pending;
    bool reopen;  /* close everything first */
    bool discard; /* what it reports until then is from before a reset */
    int error;
    char *error_text;
};

/* All the sets that one back end has for one target. */
struct sets {
    struct counter_set model;
    struct table by_cpu;         /* only at 0, unless the back end is `per_cpu` */
    const struct evlist *wanted; /* NULL for nothing */
    bool pending;
    uint64_t update_at; /* the earliest of its sets' at the end of the last update, or 0 */
};

struct backend {
    bool per_cpu;

    /* Optional. Returns an error if it can tell, without disturbing a counter, that an update would fail. */
    int (*check)(const struct counter_set *set, const struct evlist *wanted, struct reason *why);
    /*
     * Opens and closes descriptors until the set counts its part of `wanted`, or nothing if that is NULL. It
     * reports a counter before closing it. What cannot be opened does not stop the rest, and gives the error;
     * that is -ECANCELED if another try would give a false count. After -EINPROGRESS it is called again.
     */
    int (*update)(struct counter_set *set, const struct evlist *wanted, struct reason *why);

    /* These two are for back ends that report, and for a set with a state. */
    bool (*is_counting)(const struct counter_set *set, const struct evsel *evsel);
    /* Reports what the event's open counters have counted. It opens nothing. */
    int (*read)(struct counter_set *set, const struct evsel *evsel, struct reason *why);

    /* Optional. The event is read on one CPU after the other, and has come to this one. */
    void (*prefetch)(const struct sets *sets, int cpu, const struct evsel *evsel);
};

extern const struct backend perf_cpu_backend;
extern const struct backend papi_eventset_backend;
extern const struct backend papi_component_backend;

/* For a set of perf_cpu_backend that has a state: how long a group of several counters has not run. */
uint64_t perf_cpu_stalled(struct counter_set *set, const struct group *wanted);

static inline bool backend_has_time(const struct backend_env *env)
{
    return env->has_time(env);
}

static inline bool backend_holds_back(const struct backend_env *env, const struct evsel *evsel)
{
    return env->is_held && evsel_is_of_core_pmu(evsel);
}

/* Whether an evsel that has counters keeps them. */
static inline bool backend_keeps(const struct backend_env *env, const struct evsel *evsel)
{
    return evsel->on && !backend_holds_back(env, evsel);
}

/* A core's event that does not suit PAPI goes with the other PMUs of a CPU. */
static inline bool backend_takes_origin(const struct counter_set *set, const struct event *event)
{
    const bool needs_perf = event->origin == ORIGIN_CORE && !event_suits_papi(event);

    if ((set->cgroup || set->process) && !event_follows_tasks(event))
        return false;
    return set->origins >> (needs_perf ? ORIGIN_PER_CPU : event->origin) & 1;
}

/* Whether the event is one for this set, or for those of this model. */
static inline bool backend_takes(const struct counter_set *set, const struct event *event)
{
    if (!backend_takes_origin(set, event))
        return false;
    if (event->origin == ORIGIN_COMPONENT)
        return event->component == set->component;
    return set->cpu < 0 || event_covers(event, set->env->host, set->cpu);
}

static inline bool backend_takes_member(const struct counter_set *set, const struct member *member)
{
    return backend_takes_origin(set, member->evsel->event) && !backend_holds_back(set->env, member->evsel) &&
           member_covers(member, set->env->host, set->cpu);
}

/* Appends the set's part of the evsels of `wanted`, which may be NULL. */
static inline void backend_select(const struct counter_set *set, const struct evlist *wanted,
                                  struct vec *evsels)
{
    if (!wanted)
        return;
    vec_for_each (const struct evsel, evsel, &wanted->evsels)
        if (backend_takes(set, evsel->event) && !backend_holds_back(set->env, evsel))
            vec_append(evsels, evsel);
}

/* The growth from *last to `now`, which becomes the last. */
static inline struct difference backend_advance(struct reading *last, struct reading now)
{
    const struct reading before = *last;

    *last = now;
    return (struct difference){(double)(now.value - before.value), now.enabled - before.enabled,
                               now.running - before.running, NULL};
}
