/* From the rows that a table has for an event to its counters. */
#pragma once

#include "events/event.h"
#include "util/perf_table.h"
#include "util/perf_word.h"

/*
 * The sum over all PMUs that the rows and the word have in common, with the word's terms; or NULL if there is
 * no such row. It is not yet probed, and may have a refusal. Unless it `is_scaled`, it has the plain count.
 */
struct event *table_event_make(struct host *host, const struct perf_word *word, const struct vec *rows,
                               const char *name, bool is_scaled);
