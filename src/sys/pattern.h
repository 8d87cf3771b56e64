/*
 * Paths and globs of cgroups, and the words for those of managers.h. They match names: paths below the cgroup
 * root, escaped as in escape.h.
 */
#pragma once

#include "util/util.h"

/* In a glob it stands for any number of folders, also none. */
#define PATTERN_ANY_FOLDERS "/**/"

/* Whether a user's word is meant for cgroups. */
bool pattern_is_meant(const char *word);
/* What a user typed, which may start with the root's folder, or NULL and why. The caller frees it. */
char *pattern_parse(const char *root, const char *word, struct reason *why);
/* Whether it can match more than one name. */
bool pattern_is_glob(const char *pattern);
bool pattern_is_word(const char *pattern);
bool pattern_matches(const char *pattern, const char *name);
/* For one folder of a name. */
bool pattern_part_matches(const char *part, const char *folder);
