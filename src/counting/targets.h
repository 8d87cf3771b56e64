/* The processes and cgroups that are attached, and those that ended lately. */
#pragma once

#include "counting/target.h"
#include "sys/cgroups.h"

enum {
    TARGET_LIMIT = 4096,
    PATTERN_LIMIT = 4096,
};

/* Each list holds `struct target *`. */
struct targets {
    struct common *common;
    struct vec live;
    struct vec ended; /* the oldest first */
    void *by_id;
    void *by_path;
    uint64_t version; /* of which targets are shown */

    struct vec patterns;     /* of cgroups */
    struct cgroups *cgroups; /* NULL while there are none */
    uint64_t missed;         /* cgroups that matched and could not be attached */
    int epoll_fd;            /* readable when targets_drain() has news */
};

void targets_init(struct targets *targets, struct common *common);
void targets_clear(struct targets *targets);

/* NULL if there is none, shown or not. */
struct target *targets_find(const struct targets *targets, enum target_kind kind, int id);
/* Each appends the target to `started` unless it was live already. */
int targets_start_process(struct targets *targets, pid_t pid, struct vec *started, struct reason *why);
int targets_start_cgroup(struct targets *targets, const char *name, struct vec *started, struct reason *why);
/* Hides those of the list, and ends them; past the deadline, later syncs do that. */
void targets_detach(struct targets *targets, const struct vec *detached);

bool targets_want_cgroup(const struct targets *targets, const char *name);
int targets_watch_cgroups(struct targets *targets, struct reason *why);
/* If there are no patterns. */
void targets_unwatch_cgroups(struct targets *targets);

/* Follows processes that exited, and cgroups that came or went. */
void targets_drain(struct targets *targets);
int targets_sync(struct targets *targets, struct reason *why);
void targets_zero(struct targets *targets);
