/* What the command prints. Names come from other users' processes, so it is all printable ASCII. */
#pragma once

#include "util/util.h"

/* The exit status of output_fail(). */
extern int output_failure_status;

/* Prints the sentence and exits. */
void output_fail(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
/* Exits if stdout takes no more. */
void output_flush(void);

/* With other bytes as %XX, as the agent has them. The caller frees it. */
char *output_safe(const char *text);
/* Up to that many bytes, as text in HTML or SVG. */
void output_markup(const char *text, size_t length, FILE *out);
/* As printf(), for one line, to which it adds the newline. */
void output_line(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
