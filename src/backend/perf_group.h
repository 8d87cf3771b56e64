/* One group as it is open on one CPU. */
#pragma once

#include "backend/snapshots.h"
#include "backend/witness.h"

struct counter {
    struct encoding encoding;
    struct perf_group *group;
    int fd;
    size_t users;
    uint64_t value;
    struct vec members; /* that it counts; only while a group_reader takes it */
    struct watched watched;
    bool had_reader; /* so the kernel may keep it for a while after it is closed */
};

struct perf_group {
    uint64_t id;       /* 0 once it is due to be opened anew */
    uint64_t renew_at; /* or 0 */
    struct counter *leader;
    struct counter *timer; /* or NULL; see timers.h */
    struct vec counters;   /* in the kernel's order, so the leader is first */
    bool started;
    bool has_new_software;
    uint64_t generation;
    uint64_t enabled;
    uint64_t running;
    uint64_t stalled;              /* the time since it last ran or lost a member, as of the last read */
    const struct witness *witness; /* NULL unless it is a cgroup's and takes turns */
    struct waiting waiting;
};

/* NULL if the group has none with that encoding. */
struct counter *perf_group_find(const struct perf_group *group, const struct encoding *encoding);
/* Opens a counter, which leads if it is the first. Returns the kernel's error. */
int perf_group_add(struct perf_group *group, const struct encoding *encoding, int cpu, int cgroup_fd);
/* Closes a counter; the others do not notice. The leader goes last. */
void perf_group_remove(struct perf_group *group, struct counter *counter);

/* After adding counters. */
int perf_group_start(struct perf_group *group);
/* Returns false if the kernel has stopped the group for good. The values are then the final ones. */
bool perf_group_read(struct perf_group *group, bool is_of_cgroup);
/* In place of that, from the snapshot of this generation. False unless that has all its counters. */
bool perf_group_take_snapshot(struct perf_group *group, uint64_t generation);
