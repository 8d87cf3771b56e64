/* Cuts a listing into its entries: an array of JSON objects, or objects one after the other. */
#pragma once

#include <jansson.h>

#include "util/util.h"

/* Stops at the first error, of the text or of `take`. That gets the number of the entry's first line. */
int entries_read(const char *text, int (*take)(void *context, json_t *entry, size_t line), void *context,
                 struct reason *why);
/* As one line of printable ASCII, with no blanks at its ends. The caller frees it. */
char *entries_clean(const char *text, size_t limit);
