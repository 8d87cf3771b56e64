#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/vec.h"

/* What follows the prefix, in any letter case, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);

const char *text_after_byte_order_mark(const char *text);

/* Decimal digits and nothing else. */
bool text_to_u32(const char *text, uint32_t *number);
bool text_to_u64(const char *text, uint64_t *number);

/* A number that starts with a digit or a point, and nothing else. */
bool text_to_double(const char *text, double *number);
/* What follows such a number, or NULL. */
const char *text_after_double(const char *text, double *number);

/* 32-bit FNV-1a. PMIDs and instance ids in archives derive from it, so it can never change. */
uint32_t text_hash(const char *text);

/* Tells apart the texts for which that collides. Archives hold it too. */
uint32_t text_second_hash(const char *text);

/* For vec_sort() and bsearch(). Digits compare as numbers. */
int text_compare_items(const void *a, const void *b);

/* The caller frees it. */
char *text_in_lower_case(const char *text);
/* But for the root's. The caller frees it. */
char *text_without_last_slashes(const char *path);
/* Removes the blanks on both sides of each mark. */
void text_close_up(char *text, char mark);
bool text_is_among(const struct vec *texts, const char *text);
/* For a callback whose context is a vec. */
void text_append_copy(const char *text, void *copies);
void text_append_copies(struct vec *copies, const struct vec *texts);
/* Cuts `text` in place at commas and white space, past a byte order mark, and appends the pieces. */
void text_split(char *text, struct vec *words);
/* The caller frees it. */
char *text_join(const struct vec *words, const char *separator);
