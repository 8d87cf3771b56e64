/* A profile's stacks by their names, from the command down to the function. */
#pragma once

#include "cli/hot/profile.h"

struct label {
    char *text; /* printable, and with no semicolon */
    enum code code;
};

struct line {
    uint64_t records;
    double events;
    size_t count;
    const struct label *labels[];
};

/* Zeroed, it is empty. */
struct lines {
    struct vec all;
    void *labels;
    void *of_places;
};

/* With `has_owner`, it begins with the command, and with the thread if that has a name of its own. */
void lines_add(struct lines *lines, const struct owner *owner, const struct stack_sum *sum, bool has_owner);
void lines_add_all(struct lines *lines, const struct profile *profile);
/* Sorts them by their names, and makes one of those that are equal. */
void lines_merge(struct lines *lines);
/* The number of labels that both begin with. */
size_t lines_in_common(const struct line *a, const struct line *b);
void lines_clear(struct lines *lines);
