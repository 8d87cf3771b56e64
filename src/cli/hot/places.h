/* The functions that records name, each once. */
#pragma once

#include "util/util.h"

#define UNKNOWN "[unknown]"

enum code {
    CODE_NATIVE,
    CODE_KERNEL,
    CODE_JIT,
    CODE_NONE, /* a remark in the place of a caller */
};

struct place {
    const char *object; /* the program or library; it outlasts the place */
    char *function;
    enum code code;
    /* For an address that a JIT had not named yet: the place that it turned out to be, or NULL. */
    const struct place *later;
};

/* Zeroed, it is empty. */
struct places {
    void *by_name;
    struct vec all;
};

const struct place *places_get(struct places *places, const char *object, const char *function,
                               enum code code);
/* One that is unknown until its `later` is set. */
struct place *places_add_unnamed(struct places *places, const char *object);
/* Once, after the last record. */
void places_demangle(struct places *places);
void places_clear(struct places *places);

static inline const struct place *place_final(const struct place *place)
{
    return place->later ? place->later : place;
}

static inline bool place_is_unknown(const struct place *place)
{
    return strcmp(place->function, UNKNOWN) == 0;
}
