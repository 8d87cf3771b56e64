/* A growable array of pointers that does not own them. A zeroed list is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct list {
    void **items;
    size_t count;
    size_t capacity;
};

/* Declares `item` as a `type *`. The body may append to the list but not remove from it. */
#define list_for_each(type, item, list)                                                                      \
    for (size_t item##_index = 0, item##_going = 1; item##_going && item##_index < (list)->count;            \
         item##_index++)                                                                                     \
        for (__typeof__(type) *item = (item##_going = 0, (list)->items[item##_index]); !item##_going;        \
             item##_going = 1)

void list_append(struct list *list, const void *item);
bool list_has(const struct list *list, const void *item);
/* Appends the item unless the list has it. */
void list_include(struct list *list, const void *item);
/* Keeps the order of the other items. */
void list_remove(struct list *list, const void *item);
/* Keeps the items for which `keep` returns true, in their order. */
void list_filter(struct list *list, bool (*keep)(void *item, void *context), void *context);
/* As for qsort(), `compare` gets pointers to two items. */
void list_sort(struct list *list, int (*compare)(const void *a, const void *b));

/* A list can also serve as a table with gaps: an index that was never put holds NULL. */
static inline void *list_get(const struct list *list, size_t index)
{
    return index < list->count ? list->items[index] : NULL;
}

void list_put(struct list *list, size_t index, const void *item);

void list_clear(struct list *list);
/* Like list_clear(), for items that came from malloc(). */
void list_free_items(struct list *list);
