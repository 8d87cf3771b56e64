/* perf_event_open, in the forms that the agent needs. Descriptors or negative errnos. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/reason.h"
#include "util/vec.h"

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

/* One CPU, and on it every process or those of one cgroup. */
struct site {
    int cpu;
    bool in_cgroup;
    int cgroup_fd;
};

/* A kernel counter's value, and the nanoseconds that it was wanted and that it ran. All only grow. */
struct reading {
    uint64_t value;
    uint64_t enabled;
    uint64_t running;
};

bool encoding_equal(const struct encoding *a, const struct encoding *b);
/* Software events and tracepoints take no counter of the PMU, so they never wait for a turn. */
bool encoding_is_software(const struct encoding *encoding);
bool encoding_is_clock(const struct encoding *encoding);
/* Appends to a list of encodings unless it has an equal one. */
void encoding_include(struct vec *encodings, const struct encoding *encoding);

/* Counts nothing. */
extern const struct encoding perf_dummy;

/*
 * A stopped group leader. Reading it gives the number of values, the time enabled, the time running, its own
 * value, and then its members' in the order they joined.
 */
int perf_open_leader(const struct encoding *encoding, struct site site);
/* Reading a member gives its value alone. */
int perf_open_member(const struct encoding *encoding, struct site site, int leader);

/* A running counter for a thread and for the threads and processes that it will start. */
int perf_open_task(const struct encoding *encoding, pid_t task);
/* A stopped counter whose records hold the address, the process and thread, and the monotonic time. */
int perf_open_sampler(const struct encoding *encoding, uint64_t period, int cpu);
/* For those two. */
bool pmu_read(int fd, struct reading *sample);

/* Whether the kernel takes these encodings as one group, were the PMU empty. Counts nothing. */
int perf_try_group(const struct vec *encodings, int cpu);
/* Hardware counters, less the one of the NMI watchdog. */
uint32_t perf_count_counters(int cpu);

/* Holds the PMU's driver loaded: x86 allocates buffers on every CPU at each first open. Close the result. */
int perf_hold_driver(int cpu);

/* Turns the kernel's error for an encoding into the error and the cause that a user gets. */
int perf_explain(int error, const struct encoding *encoding, int cpu, struct reason *why);
