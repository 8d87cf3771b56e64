/* The events that a list stands for. */
#pragma once

#include "util/util.h"

/* Zeroed, it is empty. */
struct selection {
    struct vec events; /* each once */
    struct vec braces; /* for each {a,b}, a struct vec of those events */
};

static inline struct vec *selection_add_braces(struct selection *selection)
{
    vec_append(&selection->braces, alloc_array(1, sizeof(struct vec)));
    return selection->braces.items[selection->braces.count - 1];
}

static inline void selection_clear(struct selection *selection)
{
    vec_for_each (struct vec, braces, &selection->braces)
        vec_clear(braces);
    vec_free_items(&selection->braces);
    vec_clear(&selection->events);
}

/* For a local selection. */
#define AUTO_CLEAR_SELECTION __attribute__((cleanup(selection_clear)))
