/*
 * Finds counts that cannot be true. A hypervisor lets a guest open an event that it filters out, and some
 * give their guests a PMU that is broken. Each CPU is judged by what it has counted lately.
 */
#pragma once

#include "stat/collector.h"

/* After the event has been read on that CPU. Returns -ENODATA if its count there cannot be true. */
int faults_check_cpu(struct collector *collector, const struct evsel *evsel, int cpu, struct reason *why);
/* The same for any CPU, since a target may have run on each. It reads them once in a generation. */
int faults_check_all(struct collector *collector, const struct evsel *evsel, struct reason *why);
/* When the machine's counts are cleared. */
void faults_clear(struct collector *collector);
