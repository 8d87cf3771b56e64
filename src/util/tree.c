#include "util/util.h"

void *tree_add(void **root, const void *item, int (*compare)(const void *a, const void *b))
{
    return *(void **)alloc_checked(tsearch(item, root, compare));
}

void *tree_find(void *const *root, const void *key, int (*compare)(const void *a, const void *b))
{
    void *const *node = tfind(key, root, compare);

    return node ? *node : NULL;
}

static void keep_item(UNUSED void *item)
{
}

void tree_clear(void **root)
{
    tdestroy(*root, keep_item);
    *root = NULL;
}

static void append_in_order(const void *node, VISIT visit, void *items)
{
    if (visit == postorder || visit == leaf)
        vec_append(items, *(void *const *)node);
}

void tree_list(const void *root, struct vec *items)
{
    twalk_r(root, append_in_order, items);
}

int tree_by_address(const void *a, const void *b)
{
    return COMPARE((uintptr_t)a, (uintptr_t)b);
}

int tree_by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

int tree_by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int tree_by_name_in_any_case(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

int tree_by_number(const void *a, const void *b)
{
    return COMPARE(*(const int *)a, *(const int *)b);
}

void *tree_of_addresses(const struct vec *items)
{
    void *tree = NULL;

    vec_for_each (const void, item, items)
        tree_add(&tree, item, tree_by_address);
    return tree;
}

bool tree_lacks(void *item, void *root)
{
    return !tree_find(root, item, tree_by_address);
}
