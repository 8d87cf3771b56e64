/* perf_event_open, for counters that see every process on one CPU. Descriptors or negative errnos. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"
#include "base/reason.h"

enum mode {
    MODE_USER = 1,
    MODE_KERNEL = 2,
    MODE_ALL = MODE_USER | MODE_KERNEL,
};

/* All that the kernel needs to know of what to count. */
struct encoding {
    uint32_t type;
    enum mode mode;
    uint64_t config;
    uint64_t config1;
    uint64_t config2;
};

bool encoding_equal(const struct encoding *a, const struct encoding *b);
/* Software events take no counter of the PMU, so they never wait for a turn. */
bool encoding_is_software(const struct encoding *encoding);
bool encoding_is_clock(const struct encoding *encoding);
/* Appends to a list of encodings unless it has an equal one. */
void encoding_include(struct list *encodings, const struct encoding *encoding);

/* Counts nothing. */
extern const struct encoding pmu_dummy;

/*
 * A stopped group leader. Reading it gives the number of values, the time enabled, the time running, its own
 * value, and then its members' in the order they joined.
 */
int pmu_open_leader(const struct encoding *encoding, int cpu);
/* Reading a member gives its value alone. */
int pmu_open_member(const struct encoding *encoding, int cpu, int leader);

/* Whether the kernel takes these encodings as one group, were the PMU empty. Counts nothing. */
int pmu_try_group(const struct list *encodings, int cpu);
/* Hardware counters, less the one of the NMI watchdog. */
uint32_t pmu_count_counters(int cpu);

/* Holds the PMU's driver loaded: x86 allocates buffers on every CPU at each first open. Close the result. */
int pmu_hold_driver(int cpu);

/* Turns the kernel's error for an encoding into the error and the cause that a user gets. */
int pmu_explain(int error, const struct encoding *encoding, int cpu, struct reason *why);
