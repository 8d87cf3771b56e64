/*
 * Allocation that does not fail. When malloc does, a reserve is given up, which sees the request through;
 * whatever would make the agent grow asks alloc_restock() and backs out. Every input has a limit.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Takes the reserve if it is not held. Returns false if memory is too short for that. */
bool alloc_restock(void);
/* After a library call has failed for lack of memory, before trying it again. Aborts with no reserve left. */
void alloc_release_reserve(void);

/* Zeroed. */
void *alloc_array(size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_resize(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *alloc_text(const char *text) __attribute__((returns_nonnull));
char *alloc_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* Replaces *text, which may be NULL, with a longer one. */
void alloc_append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));
