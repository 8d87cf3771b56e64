/* Who has asked for the cores' PMU to be left free. A hold that names a process or cgroup ends with it. */
#pragma once

#include "backend/backend.h"
#include "sys/cgroups.h"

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
    uint64_t waits_until; /* for its first cgroup; 0 once there has been one */
};

/* Zeroed, it is empty. */
struct holds {
    struct vec all;
    int epoll_fd;            /* while there are any: readable when holds_expire() has news */
    struct cgroups *cgroups; /* NULL unless a hold needs them */
    struct vec ended;        /* a sentence for each that ended by itself, for the caller to take */
};

/* The lists are as users type them. Each applies wholly or not at all. */
int holds_add(struct holds *holds, const char *list, const struct backend_env *env, struct reason *why);
int holds_remove(struct holds *holds, const char *list, struct reason *why);
struct hold *holds_find(const struct holds *holds, const char *name);
/* Removes those whose process or cgroup is gone. Returns when to call it again, or NEVER. */
uint64_t holds_expire(struct holds *holds, uint64_t now);
/* Of the oldest, or 0 with none. */
uint64_t holds_age(const struct holds *holds, uint64_t now);
/* As "held by a and 2 more", while there are any. */
void holds_describe(const struct holds *holds, struct reason *words);
void holds_clear(struct holds *holds);
