/* A growable array of pointers that does not own them. A zeroed vec is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct vec {
    void **items;
    size_t count;
    size_t capacity;
};

/* Declares `item` as a `type *`. The body may append to the vec but not remove from it. */
#define vec_for_each(type, item, vec)                                                                        \
    for (size_t item##_index = 0, item##_going = 1; item##_going && item##_index < (vec)->count;             \
         item##_index++)                                                                                     \
        for (__typeof__(type) *item = (item##_going = 0, (vec)->items[item##_index]); !item##_going;         \
             item##_going = 1)

void vec_append(struct vec *vec, const void *item);
bool vec_has(const struct vec *vec, const void *item);
/* Appends the item unless the vec has it. */
void vec_include(struct vec *vec, const void *item);
/* Keeps the order of the other items. */
void vec_remove(struct vec *vec, const void *item);
/* Keeps the items for which `keep` returns true, in their order. */
void vec_filter(struct vec *vec, bool (*keep)(void *item, void *context), void *context);
/* As for qsort(), `compare` gets pointers to two items. */
void vec_sort(struct vec *vec, int (*compare)(const void *a, const void *b));

/* A vec can also serve as a table with gaps: an index that was never put holds NULL. */
static inline void *vec_get(const struct vec *vec, size_t index)
{
    return index < vec->count ? vec->items[index] : NULL;
}

void vec_put(struct vec *vec, size_t index, const void *item);

void vec_clear(struct vec *vec);
/* Like vec_clear(), for items that came from malloc(). */
void vec_free_items(struct vec *vec);
