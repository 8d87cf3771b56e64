/* A sorted set of pointers that does not own them, on tsearch(). A NULL root is an empty tree. */
#pragma once

#include <search.h>
#include <stdbool.h>

#include "util/vec.h"

/* Returns the item that the tree holds, which is an earlier one if that compares equal. */
void *tree_add(void **root, const void *item, int (*compare)(const void *a, const void *b));
void *tree_find(void *const *root, const void *key, int (*compare)(const void *a, const void *b));
void tree_clear(void **root);
/* Appends the items in their order. */
void tree_list(const void *root, struct vec *items);

int tree_by_address(const void *a, const void *b);
int tree_by_text(const void *a, const void *b);
/* For structs whose first member is a name, or an int. */
int tree_by_name(const void *a, const void *b);
int tree_by_name_in_any_case(const void *a, const void *b);
int tree_by_number(const void *a, const void *b);
/* For tree_lacks(). The caller clears it. */
void *tree_of_addresses(const struct vec *items);
/* For vec_filter(), with the address of the root of a tree that is sorted by address. */
bool tree_lacks(void *item, void *root);
