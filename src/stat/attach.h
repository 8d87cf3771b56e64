/* Lists of PIDs, cgroup paths and globs, and words such as `services`, applied to the targets. */
#pragma once

#include "stat/targets.h"

#define ALL_PROCESSES "processes"

/* What a list would add. */
struct attach_plan {
    bool must_exist; /* a path that is no cgroup now is an error */
    bool counts_cgroups;

    struct vec processes; /* targets that are not live yet */
    struct vec repeated;  /* processes that are attached already */
    struct vec joined;    /* the targets that BPF counts for already */
    struct vec patterns;
    struct vec cgroups; /* names */
    bool has_all_processes;
    void *seen;
};

/* Changes no target. */
int attach_prepare(struct attach_plan *plan, struct targets *targets, const char *list, struct reason *why);
/* Has BPF find the descendants of its processes, which can fail. */
int attach_join_lineages(struct attach_plan *plan, struct targets *targets, struct reason *why);
/* One of these two follows, also after a failure. */
void attach_commit(struct attach_plan *plan, struct targets *targets);
void attach_cancel(struct attach_plan *plan, struct targets *targets);

/* All or nothing. It clears *all_processes if the list has that word. */
int attach_remove(struct targets *targets, const char *list, bool exact, bool *all_processes,
                  struct reason *why);

/* These append words for the caller to free: all that is attached, */
void attach_list(const struct targets *targets, bool all_processes, struct vec *words);
/* and those of a list that has just been attached, in the same spelling. */
void attach_spell(const struct targets *targets, const char *list, struct vec *words);
