/*
 * Which group counts which term, for the perf engine.
 *
 * Planning opens counters and sets each term's `planned`, but closes nothing and moves no gauge, so a plan
 * that fails has disturbed nothing. Whether a group fits is the kernel's word when a member joins. A pinned
 * trial would also see the counters that others hold, but it would throw a job's own pinned counters into
 * an error state.
 */
#pragma once

#include "engine/engine.h"
#include "engine/group.h"

/* Places the terms of `together`, in one group if they fit. Appends new groups to `groups`. */
int plan_together(const struct meter *meter, struct vec *groups, const struct vec *together,
                  struct reason *why);

/* Moves a group's counters, from the one at `first` on, to a new group. */
int plan_move(const struct meter *meter, struct vec *groups, const struct group *group, size_t first);
/* Where to split a group: near its middle, and between two events if it can. */
size_t plan_cut(const struct meter *meter, const struct group *group);
