/* A growable array of pointers that does not own them. A zeroed vec is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* For the parameters that a callback has no use for. */
#define UNUSED __attribute__((unused))
#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
/* What a comparator returns for two numbers. Their difference could overflow. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct vec {
    void **items;
    size_t count;
    size_t capacity;
};

/* A vec of one item, to be read and not changed. */
#define VEC_OF(item) ((const struct vec){.items = (void *[]){(void *)(item)}, .count = 1})

/* Declares `item` as a `type *`. The body may append to the vec but not remove from it. */
#define vec_for_each(type, item, vec)                                                                        \
    for (size_t item##_index = 0, item##_going = 1; item##_going && item##_index < (vec)->count;             \
         item##_index++)                                                                                     \
        for (__typeof__(type) *item = (item##_going = 0, (vec)->items[item##_index]); !item##_going;         \
             item##_going = 1)

void vec_append(struct vec *vec, const void *item);
void vec_append_all(struct vec *vec, const struct vec *items);
bool vec_has(const struct vec *vec, const void *item);
/* Whether they have the same items in the same order. */
bool vec_equal(const struct vec *a, const struct vec *b);
/* Appends the item unless the vec has it. */
void vec_include(struct vec *vec, const void *item);
/* Keeps the order of the other items. */
void vec_remove(struct vec *vec, const void *item);
/* Keeps the items for which `keep` returns true, in their order. */
void vec_filter(struct vec *vec, bool (*keep)(void *item, void *context), void *context);
/* As for qsort(), `compare` gets pointers to two items. */
void vec_sort(struct vec *vec, int (*compare)(const void *a, const void *b));

void vec_clear(struct vec *vec);
/* Like vec_clear(), for items that came from malloc(). */
void vec_free_items(struct vec *vec);

/* For a local vec: one of those two is called when it goes out of scope. */
#define AUTO_CLEAR __attribute__((cleanup(vec_clear)))
#define AUTO_FREE_ITEMS __attribute__((cleanup(vec_free_items)))
