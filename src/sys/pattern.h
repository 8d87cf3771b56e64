/*
 * Paths and globs of cgroups, and the words for those of managers.h. They are escaped as in escape.h. In a
 * glob, two stars between slashes stand for any number of folders, also none.
 */
#pragma once

#include "util/managers.h"

/* Whether a user's word is meant for cgroups. */
bool pattern_is_meant(const char *word);
/* What a user typed, which may start with the root's folder, or NULL and why. The caller frees it. */
char *pattern_parse(const char *root, const char *word, struct reason *why);
/* Whether it can match more than one name. */
bool pattern_is_glob(const char *pattern);
/* What a word stands for, or MANAGED_NONE for a path or glob. */
enum managed pattern_word(const char *pattern);
bool pattern_has_wildcard(const char *text);
