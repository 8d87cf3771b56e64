/* Hints that have the CPU start to load memory, and go on meanwhile. They never fault. */
#pragma once

#include "util/table.h"

/* Otherwise gcc may take a function that only hints for one with no effect, and drop its calls. */
#define HINT static inline __attribute__((always_inline))

enum {
    CACHE_LINE = 64
};

/* Nothing for NULL. */
HINT void prefetch(const void *start, size_t bytes)
{
    if (!start)
        return;
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
    __builtin_prefetch((const char *)start + bytes - 1);
}

/* The pointer that table_get() will read. */
HINT void prefetch_slot(const struct table *table, size_t index)
{
    if (index < table->slots.count)
        __builtin_prefetch(&table->slots.items[index]);
}
