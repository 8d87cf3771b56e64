/* The events that are on. A store changes a copy of the list, which replaces the original if it passes. */
#pragma once

#include "backend/groups.h"

/* Every event that has been asked for. Zeroed, it is empty. */
struct evsels {
    struct table by_index; /* of the event in the catalog */
    struct table by_slot;
    size_t count;
};

/* Appends the evsel of each kept event, once, making it if need be. */
void evsels_get(struct evsels *evsels, const struct vec *events, struct vec *found);
/* NULL if it was never asked for. */
struct evsel *evsels_find(const struct evsels *evsels, const struct event *event);
/* NULL unless the event is on. */
struct evsel *evsels_find_on(const struct evsels *evsels, const struct event *event);

/* Puts them last, and in no group unless they have one. */
void evlist_append(struct evlist *evlist, const struct vec *evsels);
/* Appends the evsels that users see as on: all but the implied ones. */
void evlist_list(const struct evlist *evlist, struct vec *listed);
