/*
 * Since Ice Lake, a register has each top-down share of the slots since the last read, in 8 bits. At each
 * change of turn the kernel saves and restores it, which rounds it, so after some hundreds of them it stands
 * still.
 *
 * So a group with such a share has a timer, at which the kernel reads the group. It runs only while the group
 * is on the PMU, and wakes no process. The kernel reads only for a record, so each CPU has a ring that takes
 * those.
 */
#pragma once

#include "backend/perf_group.h"

/* For a group that has none. Returns the kernel's error. */
int timers_add(struct backend_env *env, struct perf_group *group, int cpu, int cgroup_fd);
/* After a timer has been removed from its group. */
void timers_release(struct backend_env *env, int cpu);
