/* What is left of a start, a restore or a reload. Each step is about as much work as one store. */
#pragma once

#include "util/util.h"

struct agent;

struct step {
    void (*take)(struct agent *agent, const struct step *step);
    const void *item;
    /* Of a list that the step is about. */
    size_t first;
    size_t end;
};

/* Zeroed, it is done. */
struct start {
    struct vec steps; /* the next one last */
    struct vec
        remembered; /* of struct state_entry, until all are restored; meanwhile nothing is saved or stored */
    struct vec targets; /* those of them that are to be attached */
    /* Of a line of [start] that was refused whole. */
    struct vec words;
    struct vec good_words;
    bool has_begun; /* the first start is over */
};

/* It comes before all that are there. */
static inline void steps_push(struct start *start, struct step step)
{
    vec_append(&start->steps, ALLOC_COPY(step));
}

static inline void steps_clear(struct start *start)
{
    vec_free_items(&start->steps);
    vec_free_items(&start->remembered);
    vec_clear(&start->targets);
    vec_free_items(&start->words);
    vec_clear(&start->good_words);
}
