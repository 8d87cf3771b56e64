/* Pointers by a small index, with gaps. It does not own them. A zeroed table is empty. */
#pragma once

#include "util/vec.h"

struct table {
    struct vec slots;
};

/* As vec_for_each(), but it skips the gaps. The body may put NULL. */
#define table_for_each(type, item, table)                                                                    \
    vec_for_each (type, item, &(table)->slots)                                                               \
        if (!item) {                                                                                         \
        } else

/* NULL for a gap. */
static inline void *table_get(const struct table *table, size_t index)
{
    return index < table->slots.count ? table->slots.items[index] : NULL;
}

/* Returns the item. */
static inline void *table_put(struct table *table, size_t index, const void *item)
{
    while (table->slots.count <= index)
        vec_append(&table->slots, NULL);
    return table->slots.items[index] = (void *)item;
}

static inline void table_clear(struct table *table)
{
    vec_clear(&table->slots);
}

static inline void table_free_items(struct table *table)
{
    vec_free_items(&table->slots);
}
