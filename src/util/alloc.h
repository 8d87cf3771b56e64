/* Allocation that ends the agent if it fails. Every input has a limit, so no request asks for much. */
#pragma once

#include <stdlib.h>

static inline void alloc_free_at(void *pointer)
{
    free(*(void **)pointer);
}

/* For a local pointer: it is freed when it goes out of scope. */
#define AUTO_FREE __attribute__((cleanup(alloc_free_at)))

/* For what a library has allocated. */
void *alloc_checked(void *block) __attribute__((returns_nonnull));
/* Zeroed. */
void *alloc_array(size_t count, size_t size) __attribute__((returns_nonnull));
/* A new struct with these fields. */
#define ALLOC(type, ...) ((type *)memcpy(alloc_array(1, sizeof(type)), &(type){__VA_ARGS__}, sizeof(type)))
#define ALLOC_COPY(variable) memcpy(alloc_array(1, sizeof(variable)), &(variable), sizeof(variable))
void *alloc_resize(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *alloc_text(const char *text) __attribute__((returns_nonnull));
char *alloc_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* Replaces *text, which may be NULL, with a longer one. */
void alloc_append(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));
