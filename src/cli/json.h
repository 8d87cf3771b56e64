/* One JSON document on one line. A key is NULL at the top and inside an array. */
#pragma once

#include "cli/output.h"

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
