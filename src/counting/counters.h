/*
 * What is on and until when. Every change is all or nothing, and totals fall only at counters_reset().
 *
 * Call counters_refresh() at the start of each request: within one, each kernel counter is read at most once,
 * and only if a value needs it. Lists hold `const struct event *`.
 */
#pragma once

#include "base/clock.h"
#include "engine/engine.h"
#include "host/host.h"

enum {
    COUNTERS_EVENT_LIMIT = 2048,
    COUNTERS_LEASE_LIMIT = 32,
};

struct counters;

struct counters_settings {
    uint32_t lease_seconds; /* 0: a fetch starts nothing */
    bool multiplex;
};

struct counters *counters_new(const struct engine *engine, struct host *host, const struct clock *clock,
                              struct counters_settings settings);
void counters_free(struct counters *counters);

/* Returns -EOPNOTSUPP if the engine can count nothing on this machine. */
int counters_check_engine(const struct counters *counters, struct reason *why);

void counters_refresh(struct counters *counters);
/* After word that a CPU has come or gone. */
void counters_inspect(struct counters *counters);
/* Does what is due, and returns the clock's time for the next call, or NEVER. */
uint64_t counters_tend(struct counters *counters);

int counters_enable(struct counters *counters, const struct list *events, struct reason *why);
void counters_disable(struct counters *counters, const struct list *events);
void counters_reset(struct counters *counters);

/* Extends the leases of the events that are on. */
void counters_renew(struct counters *counters, const struct list *events);
/* Starts those that are off, on a lease. Returns -E2BIG, and starts none, past COUNTERS_LEASE_LIMIT. */
int counters_lease(struct counters *counters, const struct list *events, struct reason *why);

struct counters_settings counters_settings(const struct counters *counters);
void counters_set_lease(struct counters *counters, uint32_t seconds);
int counters_set_multiplex(struct counters *counters, bool multiplex, struct reason *why);
bool counters_paused(const struct counters *counters);
int counters_set_paused(struct counters *counters, bool paused, struct reason *why);
/* Whether any kernel counter should be open. */
bool counters_running(const struct counters *counters);

/* Appends the events that are on, in the order they were enabled. */
void counters_list(const struct counters *counters, struct list *events);
bool counters_is_on(const struct counters *counters, const struct event *event);
/* Of an event that is on; -1 if it has no lease. */
int64_t counters_seconds_left(const struct counters *counters, const struct event *event);

/* False if there is no true value to give. */
bool counters_cpu_value(struct counters *counters, const struct event *event, int cpu, uint64_t *value);
bool counters_value(struct counters *counters, const struct event *event, uint64_t *value);
/* Of an event that is on: its times, summed over the CPUs, and "counting", "paused" or what is wrong. */
struct sample counters_times(struct counters *counters, const struct event *event);
void counters_describe(struct counters *counters, const struct event *event, struct reason *state);
