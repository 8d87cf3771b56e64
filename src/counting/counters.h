/*
 * What is counted, where and until when. Every change is all or nothing, and totals fall only at
 * counters_reset().
 *
 * Call counters_refresh() at the start of each request: within one, each kernel counter is read at most once,
 * and only if a value needs it. Lists of events hold `const struct event *`, each once, and kept by the
 * catalog.
 */
#pragma once

#include "counting/targets.h"
#include "counting/threshold.h"
#include "engine/engine.h"

enum {
    COUNTERS_EVENT_LIMIT = 2048,
    COUNTERS_LEASE_LIMIT = 32,
    COUNTERS_THRESHOLD_LIMIT = 16,
    COUNTERS_WATCH_COUNT = 2,
};

struct counters;

struct counters_settings {
    uint32_t lease_seconds; /* 0: a fetch starts nothing */
    bool multiplex;
};

struct counters *counters_new(const struct engine *engine, struct host *host, const struct clock *clock,
                              struct counters_settings settings);
void counters_free(struct counters *counters);

/* Time (counters.c) */

void counters_refresh(struct counters *counters);
/* For CPUs that have come or gone. The kernel never restarts the counters of one that did both unseen. */
void counters_reopen(struct counters *counters, const struct cpu_list *cpus);
/* Does what is due, and returns the clock's time for the next call, or NEVER. */
uint64_t counters_tend(struct counters *counters);
/* Descriptors, or -1, that call for counters_tend() when they are readable. */
void counters_watch(const struct counters *counters, int fds[COUNTERS_WATCH_COUNT]);
/* Whether any kernel counter should be open. */
bool counters_running(const struct counters *counters);

/* Changes (changes.c) */

/* Returns -EOPNOTSUPP if the engine can count nothing on this machine. */
int counters_check_engine(const struct counters *counters, struct reason *why);
/* Returns -ENOSPC if what is on has to take turns on the PMU. */
int counters_check_fit(const struct counters *counters, struct reason *why);

int counters_enable(struct counters *counters, const struct vec *events, struct reason *why);
void counters_disable(struct counters *counters, const struct vec *events);
/* Also removes the thresholds. */
void counters_reset(struct counters *counters);
int counters_set_multiplex(struct counters *counters, bool multiplex, struct reason *why);
int counters_set_paused(struct counters *counters, bool paused, struct reason *why);

/* The words are PIDs, and cgroup paths or globs. */
int counters_attach(struct counters *counters, const struct vec *words, bool must_exist, struct reason *why);
int counters_detach(struct counters *counters, const struct vec *words, struct reason *why);
/* A period for each event; 0 removes its threshold. */
int counters_set_thresholds(struct counters *counters, const struct vec *events, const uint64_t *periods,
                            struct reason *why);

/* Leases (leases.c) */

/* Extends the leases of the events that are on. */
void counters_renew(struct counters *counters, const struct vec *events);
/* Starts those that are off, on a lease. Returns -E2BIG, and starts none, past COUNTERS_LEASE_LIMIT. */
int counters_lease(struct counters *counters, const struct vec *events, struct reason *why);
void counters_set_lease(struct counters *counters, uint32_t seconds);
/* Of an event that is on; -1 if it has no lease. */
int64_t counters_seconds_left(const struct counters *counters, const struct event *event);

/* Values (values.c) */

struct counters_settings counters_settings(const struct counters *counters);
bool counters_paused(const struct counters *counters);
/* It rises when the events that are on, the thresholds or the online CPUs change. */
uint64_t counters_version(const struct counters *counters);
/* Appends the events that are on, in the order they were enabled. */
void counters_list(const struct counters *counters, struct vec *events);
bool counters_is_on(const struct counters *counters, const struct event *event);
const struct targets *counters_targets(const struct counters *counters);
const struct vec *counters_thresholds(const struct counters *counters);

/* Each is false if there is no true value to give. The first is for any event, the others for kernel
 * counters. */
bool counters_value(struct counters *counters, const struct event *event, long double *value);
bool counters_cpu_value(struct counters *counters, const struct event *event, int cpu, uint64_t *value);
bool counters_target_value(struct counters *counters, const struct event *event, enum target_kind kind,
                           int id, uint64_t *value);

/* Of an event that is on: its times, summed over the CPUs, and "counting", "paused" or what is wrong. */
struct reading counters_times(struct counters *counters, const struct event *event);
void counters_describe(struct counters *counters, const struct event *event, struct reason *state);
/* Why a PAPI component's EventSet does not work, or NULL. */
const char *counters_component_trouble(const struct counters *counters, int component);
