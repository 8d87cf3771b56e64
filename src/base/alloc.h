/* Allocation that cannot fail. Every input has a limit, so no request can make these abort. */
#pragma once

#include <stddef.h>

/* Zeroed. */
void *alloc_array(size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_resize(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *alloc_text(const char *text) __attribute__((returns_nonnull));
char *alloc_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* Replaces *text, which may be NULL, with a longer one. */
void alloc_append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));
