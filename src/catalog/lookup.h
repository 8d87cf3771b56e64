/* From what users type to events. Modified and raw events come into being here. */
#pragma once

#include "catalog/catalog.h"

enum {
    LOOKUP_LIST_LIMIT = 1024,
    /* Anyone may look up a metric name, so that has a lower limit, which leaves room for controllers. */
    LOOKUP_METRIC_EXTRA_LIMIT = 4096,
    LOOKUP_LIST_EXTRA_LIMIT = 16384,
};

/* The event whose name is exactly this, or NULL. */
const struct event *lookup_metric(struct catalog *catalog, const char *name);

/*
 * Appends the events of a list, each once. They may have refusals. Returns -EINVAL for an unknown name or bad
 * syntax; the caller clears `events` either way.
 */
int lookup_list(struct catalog *catalog, const char *text, struct list *events, struct reason *why);
