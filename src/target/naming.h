/*
 * The names of the pods and containers of attached cgroups. A label that changed would split a series, so a
 * container is counted from its start, but shown only once its names are final.
 */
#pragma once

#include "target/targets.h"

/* For a cgroup that has started. */
void naming_begin(struct targets *targets, struct target *cgroup);
void naming_forget(struct targets *targets, struct target *cgroup);
/* Looks for the names that are due, as far as there is time. Returns when to call it again, or NEVER. */
uint64_t naming_work(struct targets *targets, uint64_t now);
/* Appends a sentence, for the caller to free, for each reason why names are missing. */
void naming_list_problems(const struct targets *targets, struct vec *sentences);
