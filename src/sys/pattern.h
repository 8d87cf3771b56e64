/* Paths and globs of cgroups. They match names: paths below the cgroup root, escaped as in escape.h. */
#pragma once

#include "util/util.h"

/* What a user typed, which may start with the root's folder, or NULL and why. The caller frees it. */
char *pattern_parse(const char *root, const char *word, struct reason *why);
bool pattern_is_glob(const char *pattern);
bool pattern_matches(const char *pattern, const char *name);
