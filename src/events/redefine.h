/* Replaces the definitions while events are counting. An alias that keeps its meaning keeps its event. */
#pragma once

#include "events/definitions.h"

/* Whether the config has given both the same names and texts. */
bool redefine_is_same(const struct definitions *resolved, const struct definitions *parsed);
/* Returns -EOPNOTSUPP if `trial`, resolved in a catalog of its own, changes a portable counter. */
int redefine_check(const struct definitions *present, const struct definitions *trial, struct reason *why);
/*
 * Resolves `parsed` in the catalog, and appends the events that have lost their names. An alias that the
 * config no longer has stays if `is_used` says so for it, in any mode.
 */
void redefine_apply(struct definitions *parsed, struct catalog *catalog,
                    bool (*is_used)(const struct event *event, void *context), void *context,
                    struct vec *retired);
