/* The text of a definition: lists of events and sums, with | between them. */
#pragma once

#include "util/util.h"

struct alternative {
    struct vec words;   /* that name events */
    struct vec addends; /* one for each word, if it is a sum */
    bool instant;
};

/* Zeroed, it is empty. */
struct alternatives {
    char *text;
    struct vec all;
};

/* With `only_sums`, one word is a sum too, and a list is an error. The caller clears them either way. */
int alternatives_parse(struct alternatives *alternatives, const char *text, bool only_sums,
                       struct reason *why);
void alternatives_clear(struct alternatives *alternatives);
