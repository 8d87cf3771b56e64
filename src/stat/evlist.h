/* The events that are on, and their groups. A store changes a copy, which replaces the original if it passes.
 */
#pragma once

#include "backend/evsel.h"

/* Every event that has been asked for. Zeroed, it is empty. */
struct evsels {
    struct table by_index; /* of the event in the catalog */
    size_t count;
};

/* Appends the evsel of each kept event, once, making it if need be. */
void evsels_get(struct evsels *evsels, const struct vec *events, struct vec *found);
/* NULL if it was never asked for. */
struct evsel *evsels_find(const struct evsels *evsels, const struct event *event);
/* NULL unless the event is on. */
struct evsel *evsels_find_on(const struct evsels *evsels, const struct event *event);

void evlist_copy(struct evlist *copy, const struct evlist *evlist);
void evlist_clear(struct evlist *evlist);
/* Puts them last, and in no group unless they have one. */
void evlist_append(struct evlist *evlist, const struct vec *evsels);
/* Appends the evsels that users see as on: all but the implied ones. */
void evlist_list(const struct evlist *evlist, struct vec *listed);
/* Removes the evsels that are no longer on. */
void evlist_remove_off(struct evlist *evlist);

/* From now on these evsels stay in one group, with all that any of them was in braces with. Returns them all.
 */
const struct vec *evlist_add_braces(struct evlist *evlist, const struct vec *evsels);
/* Those that the evsel stays with, and itself; or NULL. */
const struct vec *evlist_braces_of(const struct evlist *evlist, const struct evsel *evsel);

/* An empty group, for the caller to move members to. */
struct group *evlist_add_group(struct evlist *evlist, const struct encoding *leader);
/* Takes the members from any other group. A group that loses its leader gets another, and an empty one goes.
 */
void evlist_move(struct evlist *evlist, const struct vec *members, struct group *group);
/* Halves a group, between two events if it can. False if it must stay whole. */
bool evlist_halve(struct evlist *evlist, const struct group *group);
