/* The processes and cgroups that are attached, and those that ended lately. */
#pragma once

#include "target/attribution.h"
#include "target/watches.h"

enum {
    TARGET_LIMIT = 4096,
    PATTERN_LIMIT = 4096,
};

/* Each has limits of its own, so that none takes room from another. */
enum pool_name {
    POOL_HOST,
    POOL_DELEGATED, /* the cgroups that users have made */
    POOL_PERPROC,
    POOL_THREAD,
    POOL_COUNT,
};

static inline bool pool_can_hold(enum pool_name pool, enum target_kind kind)
{
    if (kind == TARGET_THREAD)
        return pool == POOL_THREAD;
    return kind == TARGET_PERPROC ? pool == POOL_PERPROC
                                  : pool == POOL_HOST || (pool == POOL_DELEGATED && kind == TARGET_CGROUP);
}

struct pool {
    TAILQ_HEAD(target_list, target) live, ended; /* the oldest first */
    size_t live_count;
    size_t ended_count;
    size_t name_bytes; /* of its cgroups */
};

/* An attached path, glob or word. */
struct rule {
    char *pattern;    /* first, for tree_by_name() */
    enum asker asker; /* nobody, while its list is being checked */
    bool is_dropped;
};

/* Only rules.c changes it. */
struct rules {
    struct matcher matcher;
    struct vec all; /* of struct rule, as they were attached */
    void *by_pattern;
    /* The cgroups that match and have no target yet, in the first two pools. */
    TAILQ_HEAD(waiting_list, waiting) waiting[POOL_PERPROC];
    size_t on_trial;    /* the host's that only the list being checked matches */
    bool has_unclaimed; /* targets that have lost their rule */
};

enum attribution_choice {
    ATTRIBUTION_AUTO,
    ATTRIBUTION_BPF,
    ATTRIBUTION_PERF,
};

/* Only choice.c uses it. */
struct choice {
    enum attribution_choice wanted;
    bool is_known; /* whether BPF can be used */
    bool can_use_bpf;
    struct reason why_not;
};

/* Of waits.c. */
struct waits_clock {
    uint64_t due_at; /* 0 once a cgroup has started */
    uint64_t pause_ends_at;
    uint64_t generation;
    uint64_t fetch_ends_at;
};

/* Of naming.c. */
struct namings {
    struct vec unnamed; /* the targets whose names are not final */
    uint64_t due_at;
    int pods_error;
    int containers_error;
};

/* What keeps the totals. No function may be null. */
struct keeper {
    void (*report)(struct target *target, const struct evsel *evsel, size_t operand,
                   struct difference difference);
    void (*begin)(void *context, struct target *target);
    /* While it is still live. */
    void (*end)(void *context, struct target *target);
    void (*free)(void *context, struct target *target);
    void *context;
};

enum {
    ATTRIBUTION_COUNT = 2
};

struct targets {
    struct backend_env *env;
    const struct evlist *evlist;
    struct sets *machine; /* those with the events of the cores */
    struct keeper keeper;

    struct choice choice;
    struct attribution *attributions[ATTRIBUTION_COUNT];
    struct attribution *of_cgroups; /* which has opened `cgroups`, and closes it */
    struct cgroup_tree *cgroups;    /* or NULL */
    struct rules rules;
    enum asker perproc_asker;
    const char *perproc_trouble; /* why some are missing, or NULL */
    struct watches watches;
    struct waits_clock waits;
    struct namings namings;

    struct pool pools[POOL_COUNT];
    size_t live_processes; /* that are attached by their PIDs */
    void *by_id;
    void *by_path;
    int epoll_fd;     /* readable when one of those has exited */
    uint64_t missed;  /* those that could not be counted, or were forgotten early */
    bool has_changed; /* one has started or ended, or needs an update; for stat/reconcile.c to clear */
};

#define attributions_for_each(attribution, targets)                                                          \
    for (struct attribution *const *attribution##_at = (targets)->attributions, *attribution;                \
         attribution##_at < (targets)->attributions + ATTRIBUTION_COUNT &&                                   \
         (attribution = *attribution##_at);                                                                  \
         attribution##_at++)

/* Those that were attached by a PID or a pattern and are live: the host's first. The body may end none. */
#define targets_for_each(target, targets)                                                                    \
    for (struct target *target = targets_next(targets, NULL); target; target = targets_next(targets, target))

struct target *targets_next(const struct targets *targets, const struct target *target);

/* `targets` is zeroed but for its first four members. */
void targets_init(struct targets *targets);
/* Once none is live, and all sets are closed. */
void targets_clear(struct targets *targets);

/* NULL if there is none, hidden or not. */
struct target *targets_find(const struct targets *targets, enum target_kind kind, int id);
struct target *targets_find_by_path(const struct targets *targets, const char *name);
/* The one who counts most of those that ask for it. Nobody asks for a hidden one. */
enum asker targets_asker_of(const struct targets *targets, const struct target *target);
size_t targets_count_at_most(const struct targets *targets, enum target_kind kind);
bool targets_have_room(const struct targets *targets, enum pool_name pool);

/* One that had ended goes on. A new one replaces an earlier process with its PID, unless it is hidden. */
void targets_start(struct targets *targets, struct target *target, uint64_t now);
/* Its pool must have room. The totals go on if the same path had a target before. */
struct target *targets_get_cgroup(struct targets *targets, struct cgroup *cgroup);
void targets_end(struct targets *targets, struct target *target);
/* Its totals wait in case it comes back. */
void targets_detach(struct targets *targets, struct target *target);
/* Ends and forgets all of papi.perproc. */
void targets_forget_perproc(struct targets *targets);
/* Nobody asks for them any more, so their threads are hidden. */
void targets_drop_watches(struct targets *targets, const struct vec *watches);
/* For one that was never started. */
void targets_free(struct targets *targets, struct target *target);

/* Ends those that have exited, and has the attributions follow. Returns whether more is left. */
bool targets_follow(struct targets *targets);
/* These two are the attributions'. */
int targets_survey(struct targets *targets, struct reason *why);
void targets_trim(struct targets *targets);
/* Looks up the command of each attached process, as far as there is time. */
void targets_rename(struct targets *targets);
/* Forgets those that ended long ago. Returns when to call it again, or NEVER. */
uint64_t targets_expire(struct targets *targets, uint64_t now);
