/* Counters on one CPU that the kernel schedules as a unit, and that one system call reads. */
#pragma once

#include "base/list.h"
#include "engine/gauge.h"

struct counter {
    struct sample sample; /* first, so that a gauge's source leads here */
    struct encoding encoding;
    struct group *group;
    int fd;
    bool needed;
};

struct group {
    int cpu;
    int leader;
    bool software;
    bool started;
    struct list counters;
    uint64_t round;
    uint64_t enabled;
    uint64_t running;
    uint64_t stalled; /* the time since it last ran, as of the last read */
    bool unproven;    /* it has not run since its members changed */
};

static inline struct counter *counter_of(struct sample *source)
{
    return (struct counter *)source;
}

/* Stopped and empty. */
int group_open(struct group **opened, int cpu, bool software);
void group_close(struct group *group);

struct counter *group_find(const struct group *group, const struct encoding *encoding);
/* Adds the encodings that it lacks, or none. The kernel's error is for *refused. */
int group_extend(struct group *group, const struct list *encodings, const struct encoding **refused);
/* Closes the counters that are not `needed`; the others do not notice. */
void group_prune(struct group *group);

void group_start(struct group *group);
/* Returns false if the kernel has stopped the group for good. The samples then hold the final counts. */
bool group_read(struct group *group);
