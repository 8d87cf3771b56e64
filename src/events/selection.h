/* The events that a list stands for. */
#pragma once

#include "util/util.h"

/* Zeroed, it is empty. */
struct selection {
    struct vec events; /* each once */
    struct vec braces; /* for each {a,b}, a struct vec of those events */
    struct vec groups; /* the same for each group that the list names */
};

/* For `braces` and `groups`. */
static inline struct vec *selection_add_set(struct vec *sets)
{
    vec_append(sets, alloc_array(1, sizeof(struct vec)));
    return sets->items[sets->count - 1];
}

static inline void selection_clear_sets(struct vec *sets)
{
    vec_for_each (struct vec, set, sets)
        vec_clear(set);
    vec_free_items(sets);
}

static inline void selection_clear(struct selection *selection)
{
    selection_clear_sets(&selection->braces);
    selection_clear_sets(&selection->groups);
    vec_clear(&selection->events);
}

/* For a local selection. */
#define AUTO_CLEAR_SELECTION __attribute__((cleanup(selection_clear)))
