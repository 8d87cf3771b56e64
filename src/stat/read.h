/* Has the back ends bring one count up to date. Each returns it, or NULL and why it has no true value. */
#pragma once

#include "stat/collector.h"

/* The machine's count on one CPU. */
const struct count *read_cpu(struct collector *collector, const struct sets *sets, const struct evsel *evsel,
                             int cpu, struct reason *why);
/*
 * A target's CPUs and threads add to one count, so a short visit to a CPU that gave it no turn is estimated
 * from the others.
 */
const struct count *read_target(struct collector *collector, struct target *target, const struct evsel *evsel,
                                struct reason *why);
