/* The back end for a process with its descendants. */
#pragma once

#include "backend/backend.h"

extern const struct backend perf_thread_backend;

/* For a set that has a state: how long a group of several counters has not run, */
uint64_t perf_thread_stalled(struct counter_set *set, const struct group *wanted, bool *has_grown);
/* and how many descriptors an event holds. */
size_t perf_thread_descriptors(const struct counter_set *set, const struct evsel *evsel);
