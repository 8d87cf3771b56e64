#include "util/util.h"

void vec_append(struct vec *vec, const void *item)
{
    if (vec->count == vec->capacity) {
        vec->capacity = vec->capacity * 2 + 4;
        vec->items = alloc_resize(vec->items, vec->capacity, sizeof(*vec->items));
    }
    vec->items[vec->count++] = (void *)item;
}

void vec_append_all(struct vec *vec, const struct vec *items)
{
    vec_for_each (const void, item, items)
        vec_append(vec, item);
}

static size_t position(const struct vec *vec, const void *item)
{
    size_t index = 0;

    while (index < vec->count && vec->items[index] != item)
        index++;
    return index;
}

bool vec_has(const struct vec *vec, const void *item)
{
    return position(vec, item) < vec->count;
}

bool vec_equal(const struct vec *a, const struct vec *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof(*a->items)) == 0);
}

void vec_include(struct vec *vec, const void *item)
{
    if (!vec_has(vec, item))
        vec_append(vec, item);
}

void vec_remove(struct vec *vec, const void *item)
{
    const size_t index = position(vec, item);

    if (index == vec->count)
        return;
    vec->count--;
    memmove(&vec->items[index], &vec->items[index + 1], (vec->count - index) * sizeof(*vec->items));
}

void vec_filter(struct vec *vec, bool (*keep)(void *item, void *context), void *context)
{
    size_t kept = 0;

    vec_for_each (void, item, vec)
        if (keep(item, context))
            vec->items[kept++] = item;
    vec->count = kept;
}

void vec_sort(struct vec *vec, int (*compare)(const void *a, const void *b))
{
    if (vec->count > 1)
        qsort(vec->items, vec->count, sizeof(*vec->items), compare);
}

void vec_clear(struct vec *vec)
{
    free(vec->items);
    *vec = (struct vec){0};
}

void vec_free_items(struct vec *vec)
{
    vec_for_each (void, item, vec)
        free(item);
    vec_clear(vec);
}
