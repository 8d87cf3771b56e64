/* The events of the imported tables. A word means one of them only if it means nothing else that counts. */
#pragma once

#include "events/catalog.h"

/* As word_lookup(). */
int imported_word_lookup(struct catalog *catalog, const char *word, const struct event **found,
                         struct reason *why);
/* As lookup_metric(). A name under table. that the tables lack may lead to an event with another name. */
const struct event *imported_lookup_metric(struct catalog *catalog, const char *name);
/* Takes the names from those events whose rows have changed, and appends the events. */
void imported_retire_changed(struct catalog *catalog, struct vec *retired);
