/* For the files that make up counters.h. */
#pragma once

#include "counting/counters.h"
#include "counting/fleet.h"
#include "counting/panel.h"

struct counters {
    struct common common;
    const struct engine *engine;
    struct counters_settings settings;
    uint64_t synced; /* the version */

    struct fleet *cores; /* with the chosen engine */
    struct fleet
        *others; /* tracepoints and uncore events, which PAPI's CPU component cannot be relied on for */
    struct vec keepers;
    struct vec panels; /* by component */
    struct targets targets;

    struct vec thresholds;
    uint64_t last_serial;
    int rings_fd;
    uint64_t rings_quiet_until;
};

enum counters_sync {
    SYNC_LENIENT,
    SYNC_STRICT,
    SYNC_EXCLUSIVE, /* strict, and nothing may have to wait for the PMU */
};

/* Starts the time that a request may take. */
void counters_begin(struct counters *counters);
/* After a change to what is wanted. A lenient sync cannot fail. */
int counters_sync(struct counters *counters, enum counters_sync kind, struct reason *why);

/* Like counters_enable(). */
int counters_start(struct counters *counters, const struct vec *events, bool leased, struct reason *why);
/* Turns off the events whose lease is over, and returns when the next one is. */
uint64_t counters_end_leases(struct counters *counters);

/* NULL for an event of a component. */
struct fleet *counters_fleet(const struct counters *counters, const struct event *event);
struct panel *counters_panel(struct counters *counters, int component);
