/* Lists of PIDs, and of cgroup paths and globs, applied to the targets. */
#pragma once

#include "counting/targets.h"

/* What attach_undo() needs. Zeroed at first. */
struct attach_past {
    struct vec started;
    size_t pattern_count;
};

/*
 * Makes the targets, which the next sync gives counters. With `must_exist`, a path that is no cgroup now is
 * an error. Call attach_undo() after any failure, and clear past->started either way.
 */
int attach_words(struct targets *targets, const struct vec *words, bool must_exist, struct attach_past *past,
                 struct reason *why);
void attach_undo(struct targets *targets, const struct attach_past *past);

/* All or nothing. */
int detach_words(struct targets *targets, const struct vec *words, struct reason *why);
