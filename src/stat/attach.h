/* Lists of PIDs, and of cgroup paths and globs, applied to the targets. */
#pragma once

#include "stat/targets.h"

/* What a list would add. Zeroed at first. */
struct attach_plan {
    struct vec processes; /* targets that are not live yet */
    struct vec repeated;  /* processes that are attached already */
    struct vec patterns;
    struct vec cgroups; /* names */
    void *seen;
};

/* Changes no target. With `must_exist`, a path that is no cgroup now is an error. */
int attach_prepare(struct attach_plan *plan, struct targets *targets, const struct vec *words,
                   bool must_exist, struct reason *why);
/* One of these two follows, also after a failure. */
void attach_commit(struct attach_plan *plan, struct targets *targets);
void attach_cancel(struct attach_plan *plan, struct targets *targets);

/* All or nothing. */
int attach_remove(struct targets *targets, const struct vec *words, struct reason *why);
