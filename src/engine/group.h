/*
 * Counters on one CPU that the kernel schedules as a unit, and that one system call reads.
 *
 * The first counter leads, and cannot leave before the others. A software group has a dummy there. A hardware
 * group has not: before Linux 6.2 its first member would wait for an RCU grace period, on every CPU in turn.
 */
#pragma once

#include "engine/gauge.h"
#include "util/vec.h"

struct counter {
    struct reading sample; /* first, so that a gauge's source leads here */
    struct encoding encoding;
    struct group *group;
    int fd;
    bool needed;
};

struct group {
    struct site site;
    bool software;
    bool started;
    struct vec counters; /* never empty */
    uint64_t round;
    uint64_t enabled;
    uint64_t running;
    uint64_t stalled; /* the time since it last ran, as of the last read */
    bool unproven;    /* it has not run since its members changed */
};

static inline struct counter *counter_of(struct reading *source)
{
    return (struct counter *)source;
}

/* Stopped. The encodings are all software or all hardware, and the kernel's error is for *refused. */
int group_open(struct group **opened, struct site site, const struct vec *encodings,
               const struct encoding **refused);
void group_close(struct group *group);

struct counter *group_find(const struct group *group, const struct encoding *encoding);
/* Adds the encodings that it lacks, or none. The kernel's error is for *refused. */
int group_extend(struct group *group, const struct vec *encodings, const struct encoding **refused);
/* Closes the members that are not `needed`; the others do not notice. Returns whether the group is needed. */
bool group_prune(struct group *group);
/* Whether its leader takes up a hardware counter only to lead. */
bool group_wastes_leader(const struct group *group);

int group_start(struct group *group);
/* Returns false if the kernel has stopped the group for good. The samples then hold the final counts. */
bool group_read(struct group *group);
