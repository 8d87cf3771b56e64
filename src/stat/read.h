/* Brings one count up to date. Each returns STATE_COUNTING and the value, or why there is no true one. */
#pragma once

#include "stat/collector.h"

/* The machine's count on one CPU. */
enum state_code read_cpu(struct collector *collector, const struct sets *sets, const struct evsel *evsel,
                         int cpu, long double *value, struct reason *why);
enum state_code read_target(struct collector *collector, struct target *target, const struct evsel *evsel,
                            long double *value, struct reason *why);
