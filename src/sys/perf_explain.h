/* Turns an error of perf_event_open into the error and the cause that a user gets. */
#pragma once

#include "sys/perf_event.h"

int perf_explain(int error, const struct encoding *encoding, int cpu, struct reason *why);
/* For a PMU that is not the core's. */
int perf_explain_box(int error, int cpu, struct reason *why);
