#include "util/tree.h"

#include <stdint.h>

#include "util/alloc.h"

void *tree_add(void **root, const void *item, int (*compare)(const void *a, const void *b))
{
    void *const *node;

    while (!(node = tsearch(item, root, compare)))
        alloc_release_reserve();
    return *node;
}

void *tree_find(void *const *root, const void *key, int (*compare)(const void *a, const void *b))
{
    void *const *node = tfind(key, root, compare);

    return node ? *node : NULL;
}

static void keep_item(void *item)
{
    (void)item;
}

void tree_clear(void **root)
{
    tdestroy(*root, keep_item);
    *root = NULL;
}

int tree_by_address(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}
