/* Follows processes and threads through the kernel's records, and adds the samples to a profile. */
#pragma once

#include <linux/perf_event.h>

#include "cli/hot/profile.h"

struct tasks {
    struct profile *profile;
    const char *cgroup_root; /* or NULL */
    uint64_t sample_type;    /* of the samplers */
    bool leaves_out_idle;    /* the records of PID 0 */
    bool is_in_namespace;    /* of PIDs, other than the machine's */
    struct objects objects;
    struct jits jits;
    void *processes;
    void *threads;
    uint64_t epoch; /* grows when records may be missing, so that /proc is read again */
    uint64_t swept_at;
};

/* `tasks` is zeroed but for its first five members. Returns false if the kernel hides its addresses. */
bool tasks_init(struct tasks *tasks);
/* Reads a process now, as it may be gone before its first record is taken. */
void tasks_meet(struct tasks *tasks, pid_t pid);
/* In the order of their times. The context is the tasks, and the weight is that of the counter. */
void tasks_take(void *context, const struct perf_event_header *record, double weight);
/* After each batch of records. It forgets those that are gone. */
void tasks_end_round(struct tasks *tasks);
/* After the last: the profile then has its last names. */
void tasks_finish(struct tasks *tasks);
/* Once the profile has been printed. */
void tasks_clear(struct tasks *tasks);
