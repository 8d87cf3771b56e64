/* Every process by itself, while `processes` is attached. Only BPF can count them. */
#pragma once

#include "stat/target.h"

enum {
    EXITED_LIMIT = 16384
};

struct perproc_entry {
    struct target target; /* first, so that it leads here */
    char *cgroup;         /* its name, or NULL */
    uint64_t serial;
    uint32_t version; /* of the process_info that it has seen */
};

/* Zeroed, it is off. */
struct perproc {
    bool is_on;
    struct table live; /* by row */
    struct vec exited; /* the oldest first */
    void *by_pid;
    uint64_t version; /* of which are shown, and their names */
    uint64_t missed;  /* for the caller to take */
    bool lacks_some;  /* they found no row */

    uint32_t last_epoch;
    uint64_t changes_seen;
    uint64_t misses_seen;
    uint64_t read_in; /* the round */
};

/* If it is on already, this finds those that had no room. */
int perproc_start(struct perproc *perproc, struct bpf *bpf, struct reason *why);
/* Forgets them all. */
void perproc_stop(struct perproc *perproc, struct bpf *bpf);

/* Appends a copy of what has changed. Returns whether a process has ended. */
bool perproc_find_news(struct perproc *perproc, const struct bpf *bpf, struct vec *change);
/* Once the cgroups that they name are known, and the intervals of those that ended are closed. */
void perproc_take_changes(struct perproc *perproc, struct bpf *bpf, const struct vec *change,
                          struct ending ending);
/* Has what all have counted reported, once in a round. */
void perproc_read(struct perproc *perproc, struct bpf *bpf);
/* Forgets those that exited long ago. Returns when to call it again, or NEVER. */
uint64_t perproc_expire(struct perproc *perproc, uint64_t now);
/* Appends the targets of those that are shown, in the order of the PIDs. */
void perproc_list(const struct perproc *perproc, struct vec *targets);
