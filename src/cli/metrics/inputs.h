/* From an event in a formula to the agent's or the archive's name for it. */
#pragma once

#include "cli/metrics/library.h"
#include "util/scopes.h"

struct input {
    char *word;       /* first, for the tree */
    char *event;      /* or NULL if it does not count here */
    char *refusal;    /* why a formula cannot have its count, or NULL */
    double boxes;     /* on a socket, or NAN */
    bool clears_bits; /* one of its terms takes bits away from the table's event, which perf would keep */
};

/* Zeroed but for the first two, it is empty. */
struct inputs {
    const struct library *library;
    enum scope scope;
    struct vec all;
    void *by_word;
    struct vec archived; /* the events of the scope */
};

const struct input *inputs_get(struct inputs *inputs, const char *word);
void inputs_clear(struct inputs *inputs);
