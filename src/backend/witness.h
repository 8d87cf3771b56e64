/*
 * The kernel's enabled time for a cgroup on a CPU can have parts in which no group of it could have counted:
 * - If it ran while that CPU's last cgroup counter closed, the time runs on until it comes back.
 * - Before Linux 6.2, software events are switched apart from the PMU's, and the time runs on meanwhile.
 * A witness is switched with the PMU's groups and never waits, so all the time that it lacks is of that kind.
 */
#pragma once

#include "sys/perf_event.h"

/* Zeroed, it is closed. */
struct witness {
    bool is_open;
    int fd;
};

/* Of one group. Zeroed before its first read. */
struct waiting {
    bool is_known;
    uint64_t lacked; /* enabled less running, as the kernel last gave them */
    uint64_t offset; /* the witness's lack less the group's, at the first read */
    uint64_t time;   /* for the PMU */
};

/* Before the cgroup's groups start. `of_pmu` is any event of theirs. Returns the kernel's error. */
int witness_open(struct witness *witness, const struct encoding *of_pmu, int cpu, int cgroup_fd);
void witness_close(struct witness *witness);
/* Right after each read of a group. Returns how long it has waited for the PMU since the first. */
uint64_t witness_waited(const struct witness *witness, struct waiting *waiting, uint64_t lacked);
