/* Starts and ends targets as cgroups come and go, and as processes exit. */
#pragma once

#include "stat/targets.h"

/* Before a pattern is attached. With BPF its programs tell of the cgroups, and otherwise inotify does. */
int watch_open_cgroups(struct targets *targets, struct reason *why);
/* If there are no patterns. */
void watch_close_cgroups(struct targets *targets);

/*
 * Starts its target, or ends that of one that is gone. Returns false if it must be looked for again. One that
 * `is_late` should have been counted from when it was made.
 */
bool watch_look_at_cgroup(struct targets *targets, const char *name, bool is_late);
/* For one that BPF has counted from when it was made, and that may be gone by now. */
void watch_note_new_cgroup(struct targets *targets, const char *name, uint64_t inode, uint64_t made_at);
/* Looks for matches that have no target. */
void watch_search(struct targets *targets);

/* Follows processes that fork, exec or exit, and the news of inotify. */
void watch_drain(struct targets *targets);
