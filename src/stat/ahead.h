/*
 * A CPU's counters and counts lie together in memory, and an answer goes by event. With hundreds of CPUs that
 * order would miss the cache at each value. So a fetch reads one CPU after the other first, and keeps the
 * values.
 */
#pragma once

#include "stat/collector.h"

/* Whether it is worth it for that many. */
bool ahead_pays(const struct collector *collector, size_t events);
/* For events whose values on all CPUs are about to be needed. */
void ahead_read(struct collector *collector, const struct vec *events);
/* False if read_cpu() has to tell. */
bool ahead_find(const struct collector *collector, const struct evsel *evsel, int cpu, long double *value);
void ahead_clear(struct collector *collector);
