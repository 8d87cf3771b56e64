/* The code that one process has compiled, by the perf-PID.map in its own /tmp. */
#pragma once

#include "cli/hot/perf_map.h"
#include "cli/hot/places.h"

/* What all processes share. Zeroed but for `places`, it is ready. */
struct jits {
    struct places *places;
    uint64_t round; /* a map is read again at most once in each */
    size_t unnamed;
    size_t names;   /* of the maps that are in memory */
    off_t bytes;    /* the same */
    bool lacks_map; /* for some process */
    char *refusal;  /* the first map that was not read, and why; or NULL */
};

struct jit;

/* While the process lives. `number` is the one that /proc has for it. */
struct jit *jit_open(struct jits *jits, pid_t pid, pid_t number);
/* An address that has no name yet may get one at the close, as Java writes its map when it exits. */
const struct place *jit_find(struct jit *jit, uint64_t address);
void jit_close(struct jit *jit);
