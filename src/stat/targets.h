/* The processes and cgroups that are attached, and those that ended lately. */
#pragma once

#include "stat/target.h"
#include "sys/cgroups.h"

enum {
    TARGET_LIMIT = 4096,
    PATTERN_LIMIT = 4096,
};

struct targets {
    struct backend_env *env;
    const struct evlist *evlist;
    const bool *paused;
    bool processes_use_bpf;
    struct vec live;
    size_t live_processes;
    struct vec ended; /* the oldest first */
    void *by_id;
    void *by_path;
    uint64_t version; /* of which targets are shown, and their names */
    bool has_changed; /* one has started or ended, or needs an update; for stat/reconcile.c to clear */
    int epoll_fd;     /* readable when watch_drain() has news */

    struct process_tree tree;

    struct vec patterns; /* paths and globs of cgroups, as they were attached */
    struct vec globs;
    void *pattern_set;
    struct cgroups *cgroups; /* NULL while there are no patterns */
    uint64_t missed;         /* cgroups that matched and could not be counted */
    bool needs_search;       /* some of those have no target */
};

void targets_init(struct targets *targets, struct backend_env *env, const struct evlist *evlist,
                  const bool *paused);
/* Once all sets are closed. */
void targets_clear(struct targets *targets);

/* NULL if there is none, hidden or not. */
struct target *targets_find(const struct targets *targets, enum target_kind kind, int id);
struct target *targets_find_cgroup(const struct targets *targets, const char *name);
bool targets_want_cgroup(const struct targets *targets, const char *name);

/* The target that the same process had before, or NULL. */
struct target *targets_find_detached(const struct targets *targets, const struct process *process);
/* Takes over one from target_open_process(). The totals go on if the same process was attached before. */
void targets_start_process(struct targets *targets, struct target *target);
/* NULL if there is no room. The totals go on if the same path had a target before. */
struct target *targets_start_cgroup(struct targets *targets, const char *name, uint64_t inode, uint64_t now);
/* With BPF, a cgroup's counts must have been reported first. */
void targets_end(struct targets *targets, struct target *target);
/* For a process that has exited. */
void targets_end_exited(struct targets *targets, struct target *target);
struct ending targets_ending(const struct targets *targets);
/* Its totals wait in case it comes back. */
void targets_detach(struct targets *targets, struct target *target);

void targets_rename_process(struct targets *targets, struct target *target, const char *command);
/* Looks up the command of each live process. */
void targets_rename(struct targets *targets);
/* Forgets those that ended long ago. Returns when to call it again, or NEVER. */
uint64_t targets_expire(struct targets *targets, uint64_t now);
