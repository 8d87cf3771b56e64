/* The attached paths, globs and words. They start and end targets as cgroups come and go. */
#pragma once

#include "target/targets.h"

/* For the tree that an attribution opens. */
struct cgroup_listener rules_listener(struct targets *targets);

/* NULL if the pattern is not attached. */
struct rule *rules_find(const struct targets *targets, const char *pattern);
/* A new one, which starts nothing while nobody is its asker. */
struct rule *rules_add(struct targets *targets, const char *pattern);
/* Returns how many of the host's cgroups such rules would add, of those that it finds in time. */
size_t rules_try(struct targets *targets);
/* After rules have got an asker, or another. */
void rules_apply(struct targets *targets);
/* Removes those that are marked as dropped, and detaches the cgroups that no other matches. */
void rules_drop(struct targets *targets);

/* Whether rules_work() has any. */
bool rules_have_work(const struct targets *targets);
/* Goes on looking for cgroups, and starts those that match, as far as there are time and room. */
void rules_work(struct targets *targets);
/* Appends a sentence, for the caller to free, for each reason why a matching cgroup may have no target. */
void rules_list_problems(const struct targets *targets, struct vec *sentences);
