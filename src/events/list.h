/* The syntax of a list of events. */
#pragma once

#include "util/util.h"

enum {
    LIST_LIMIT = 1024
};

/*
 * Cuts a list into its words, in place. A word goes on to the end of its braces or slashes. Returns -EINVAL
 * past LIST_LIMIT.
 */
int list_split(char *text, struct vec *words, struct reason *why);
int list_check_count(const struct vec *words, struct reason *why);
/* Returns -EINVAL for a word that no machine could take for events. */
int list_check_word(const char *word, struct reason *why);
/* The same for each word of a list. */
int list_check_syntax(const char *text, struct reason *why);

/* The last of pmu/terms/, or NULL. */
const char *list_closing_slash(const char *word);
bool list_is_braces(const char *word);
bool list_is_glob(const char *word);
/* Checks a word in braces, and appends the words inside, which are for the caller to free. */
int list_open_braces(const char *word, struct vec *words, struct reason *why);
