/* Who has asked for the cores' PMU to be left free. A hold that names a process or cgroup ends with it. */
#pragma once

#include "backend/backend.h"
#include "sys/cgroup_inotify.h"

enum {
    HOLD_LIMIT = 1024
};

/* A batch system runs its prolog before it makes the job's cgroup. */
#define HOLD_WAIT (60 * SECOND)

struct hold {
    char *name;          /* escaped; a PID in digits, a pattern of cgroups from its /, or any other */
    int pidfd;           /* or -1 */
    uint64_t start_time; /* of its process */
    uint64_t began;
    uint64_t waits_until;         /* for its first cgroup; 0 once there has been one */
    const struct cgroup *witness; /* one that matches and exists, or NULL */
};

/* Zeroed, it is empty. */
struct holds {
    struct vec all;
    int epoll_fd; /* while there are any: readable when one's process has exited */
    struct matcher matcher;
    struct cgroup_inotify *cgroups; /* NULL unless a hold needs them */
    bool needs_walk;                /* a hold is new, or has lost its witness */
    struct vec ended;               /* a sentence for each that ended by itself, for the caller to take */
};

/* The lists are as users type them. Each applies wholly or not at all. */
int holds_add(struct holds *holds, const char *list, const struct backend_env *env, struct reason *why);
int holds_remove(struct holds *holds, const char *list, struct reason *why);
struct hold *holds_find(const struct holds *holds, const char *name);
/* Looks for their cgroups, as far as there is time. Returns whether it is done. */
bool holds_look(struct holds *holds, const struct backend_env *env);
/* Whether a hold that has no witness has no cgroup. */
bool holds_have_seen_all(const struct holds *holds);
/* After holds_look(), removes those whose process or cgroup is gone. Returns when it is due, or NEVER. */
uint64_t holds_expire(struct holds *holds, const struct backend_env *env, uint64_t now);
/* Appends a sentence, for the caller to free, if one may outlast its cgroup. */
void holds_list_problems(const struct holds *holds, struct vec *sentences);
/* Of the oldest, or 0 with none. */
uint64_t holds_age(const struct holds *holds, uint64_t now);
/* As "held by a and 2 more", while there are any. */
enum state_code holds_describe(const struct holds *holds, bool names_holder, struct reason *words);
void holds_clear(struct holds *holds);
