/*
 * Linked in place of src/sys/perf_syscall.c, it is a kernel with a PMU of any size on any number of CPUs.
 *
 * As Linux does, it accepts a group that fits an empty PMU, and gives turns to the groups that fit beside the
 * pinned counters. An event happens as often in each nanosecond as its config says, a generic
 * hardware event 1,000 times more, and a cgroup always runs.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fake_kernel {
    size_t counters;   /* of each CPU */
    size_t pinned;     /* by another tool */
    bool has_watchdog; /* which takes one more */
    size_t descriptor_limit;
    uint64_t refused_config; /* is refused with ENOMEM, unless 0 */
    bool refuses_guests;     /* as Apple's PMU does */
    uint64_t stops_at;       /* a counter goes no higher, as Zen's for the memory; unless 0 */
    void (*at_each_call)(void);

    size_t open;  /* descriptors */
    size_t opens; /* so far */
    size_t reads;
};

/* Call fake_kernel_catch_up() before changing what decides the turns. */
extern struct fake_kernel fake_kernel;

void fake_kernel_catch_up(void);
/* Moves the CPU's first group to the end. Those that no longer fit wait, also once there is room again. */
void fake_kernel_rotate(int number);
/* Stops the CPU's counters for good, as going offline does. */
void fake_kernel_stop_cpu(int cpu);
