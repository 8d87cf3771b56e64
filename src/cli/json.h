/* What the command adds to jansson. The values are new references. */
#pragma once

#include <jansson.h>

#include "cli/output.h"

/* NULL and NAN become null. A text has its other bytes as %XX. */
json_t *json_from_text(const char *text);
json_t *json_from_texts(const struct vec *texts);
json_t *json_from_number(long double number);

/* Adds the names that Kubernetes has for that cgroup, if any. Returns the object. */
json_t *json_add_pod(json_t *object, const char *cgroup);

/* Prints it on one line, and frees it. */
void json_print(json_t *value, FILE *out);
