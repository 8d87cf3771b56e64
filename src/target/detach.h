/* Lists of PIDs, cgroup paths and globs, and words, taken from the targets. */
#pragma once

#include "target/targets.h"

/* All or nothing. Unless it is `exact`, a glob also takes away the paths and globs that it matches. */
int detach_list(struct targets *targets, const char *list, bool exact, struct reason *why);
/* At exit. */
void detach_all(struct targets *targets);
