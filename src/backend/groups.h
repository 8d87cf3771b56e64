/* Changes of an evlist's groups, and whether the kernel takes one. */
#pragma once

#include "backend/evsel.h"

/* The kernel gives the next group a turn every 1 to 20 ms, and other tools' groups are in the queue too. */
#define PATIENCE_PER_GROUP (25 * MILLISECOND)

void evlist_copy(struct evlist *copy, const struct evlist *evlist);
void evlist_clear(struct evlist *evlist);
/* Removes the evsels that are no longer on. */
void evlist_remove_off(struct evlist *evlist);

/* These evsels then stay in one group, with all that any of them was in braces with. Returns them all. */
const struct vec *evlist_add_braces(struct evlist *evlist, const struct vec *evsels);
/* Those that the evsel stays with, and itself; or NULL. */
const struct vec *evlist_braces_of(const struct evlist *evlist, const struct evsel *evsel);

/* An empty group, for the caller to move members to. */
struct group *evlist_add_group(struct evlist *evlist, const struct encoding *leader);
/* Takes the members from other groups. One that loses its leader gets another, and an empty one goes. */
void evlist_move(struct evlist *evlist, const struct vec *members, struct group *group);
/* Halves a group, between two events if it can. False if it must stay whole. */
bool evlist_halve(struct evlist *evlist, const struct group *group);

/* Members can share a group only if this is the same. */
uint32_t member_pmu(const struct member *member);
/* Adds the encodings of those members that take a counter of a PMU on that CPU, and first their leader. */
void group_encodings_on(const struct host *host, const struct vec *members, int cpu, struct vec *encodings);
/* Whether the kernel takes them as one group beside the NMI watchdog. Returns its error. */
int group_try_on_core(const struct vec *encodings, int cpu);

static inline size_t evlist_count_core_groups(const struct evlist *evlist)
{
    size_t count = 0;

    vec_for_each (const struct group, group, &evlist->groups)
        count += member_is_of_core_pmu(group->members.items[0]);
    return count;
}
