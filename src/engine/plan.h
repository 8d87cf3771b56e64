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
int plan_together(const struct meter *meter, struct list *groups, const struct list *together,
                  struct reason *why);

/* Moves about half of a group's counters to a new one, between two events if it can. */
int plan_split(const struct meter *meter, struct list *groups, const struct group *group);
