#include "base/list.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

void list_append(struct list *list, const void *item)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity * 2 + 4;
        list->items = alloc_resize(list->items, list->capacity, sizeof(*list->items));
    }
    list->items[list->count++] = (void *)item;
}

static size_t position(const struct list *list, const void *item)
{
    size_t index = 0;

    while (index < list->count && list->items[index] != item)
        index++;
    return index;
}

bool list_has(const struct list *list, const void *item)
{
    return position(list, item) < list->count;
}

void list_include(struct list *list, const void *item)
{
    if (!list_has(list, item))
        list_append(list, item);
}

void list_remove(struct list *list, const void *item)
{
    const size_t index = position(list, item);

    if (index == list->count)
        return;
    list->count--;
    memmove(&list->items[index], &list->items[index + 1], (list->count - index) * sizeof(*list->items));
}

void list_filter(struct list *list, bool (*keep)(void *item, void *context), void *context)
{
    size_t kept = 0;

    list_for_each (void, item, list)
        if (keep(item, context))
            list->items[kept++] = item;
    list->count = kept;
}

void list_sort(struct list *list, int (*compare)(const void *a, const void *b))
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof(*list->items), compare);
}

void list_put(struct list *list, size_t index, const void *item)
{
    while (list->count <= index)
        list_append(list, NULL);
    list->items[index] = (void *)item;
}

void list_clear(struct list *list)
{
    free(list->items);
    *list = (struct list){0};
}

void list_free_items(struct list *list)
{
    list_for_each (void, item, list)
        free(item);
    list_clear(list);
}
