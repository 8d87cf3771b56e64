/* The names in a perf-PID.map, which a JIT writes: lines of START SIZE NAME. The text is anyone's. */
#pragma once

#include "cli/hot/elf_file.h"

enum {
    /* A large Java service has about 20 MB. */
    PERF_MAP_MEGABYTES = 64,
    PERF_MAP_NAME_BYTES = 1024,
};

/* Zeroed, it is empty. */
struct perf_map {
    void *symbols; /* none overlaps another */
    size_t count;
    off_t taken; /* of the file */
};

/*
 * Takes the whole lines that it has not had. A later one replaces those that it overlaps. Returns false if it
 * has stopped at about `most` names.
 */
bool perf_map_read(struct perf_map *map, int fd, size_t most);
/* Or NULL. */
struct symbol *perf_map_find(const struct perf_map *map, uint64_t address);
void perf_map_clear(struct perf_map *map);
