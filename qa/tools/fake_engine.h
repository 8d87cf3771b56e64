/*
 * Linked in place of the perf engine, it stands in for machines of 1,024 CPUs. It opens nothing. Each counter
 * is on the PMU for half of the time, and its event happens five times in each nanosecond.
 */
#pragma once

#include "util/clock.h"

/* The monotonic one at first. */
extern const struct clock *fake_engine_clock;
