/* The sentence that goes with a negative errno. */
#pragma once

#include <stddef.h>

struct reason {
    char text[768];
};

/* Returns `code`, so that a failure takes one statement. An argument may be the reason's own text. */
int reason_set(struct reason *reason, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

struct quoted {
    char text[272];
};

/* Makes a user's text safe in a message or log: one line of printable ASCII, in quotes, cut if long. */
struct quoted reason_quote(const char *text);
/* The same, cut after `limit` bytes, into a buffer of REASON_QUOTED_SIZE(limit). */
void reason_quote_into(char *out, const char *text, size_t limit);
#define REASON_QUOTED_SIZE(limit) (4 * (size_t)(limit) + sizeof("'...'"))
