/* What the command prints. Names come from other users' processes, so all text goes out as printable ASCII.
 */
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
/* As printf(), for one line, to which it adds the newline. */
void output_line(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* One JSON document on one line. A key is NULL at the top and inside an array. */
struct json {
    FILE *out;
    int depth;
    bool needs_comma;
};

void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
/* NULL and NAN become null. */
void json_text(struct json *json, const char *key, const char *text);
void json_texts(struct json *json, const char *key, const struct vec *texts);
void json_number(struct json *json, const char *key, long double number);
void json_flag(struct json *json, const char *key, bool flag);
