/* What a fleet knows of one event since it was first enabled. It outlives disabling, pauses and hotplug. */
#pragma once

#include "engine/gauge.h"
#include "util/vec.h"

struct record {
    const struct event *event;
    struct vec cells; /* by CPU number */
};

struct record *record_new(const struct event *event);
/* Its gauges must be in no meter. */
void record_free(struct record *record);
void record_zero(struct record *record);

struct gauge *record_gauge(struct record *record, int cpu);

/* Of what the gauges have taken in so far. Sums over CPUs keep the part of those that went offline. */
uint64_t record_cpu_total(struct record *record, int cpu);
uint64_t record_total(struct record *record);
struct reading record_times(const struct record *record);
