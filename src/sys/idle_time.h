/* How long CPUs have been idle. perf's clocks of a whole CPU count that time too. */
#pragma once

#include "sys/cpu_list.h"

/* Zeroed, it has not been read. */
struct idle_time {
    uint64_t total;       /* in nanoseconds */
    uint64_t ticks;       /* at the last read, */
    struct cpu_list cpus; /* of these */
};

/* Adds the time since the last call. Returns false if /proc/stat cannot be read. */
bool idle_time_update(struct idle_time *idle, const struct cpu_list *cpus, bool are_all);
