#include "util/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Never touched, so it takes address space and no memory. */
#define RESERVE_BYTES ((size_t)16 << 20)

static void *reserve;

bool alloc_restock(void)
{
    if (!reserve)
        reserve = malloc(RESERVE_BYTES);
    return reserve != NULL;
}

void alloc_release_reserve(void)
{
    if (!reserve) {
        fputs("pmdapapi: out of memory\n", stderr);
        abort();
    }
    free(reserve);
    reserve = NULL;
}

void *alloc_array(size_t count, size_t size)
{
    void *array;

    while (!(array = calloc(count ? count : 1, size)))
        alloc_release_reserve();
    return array;
}

void *alloc_resize(void *array, size_t count, size_t size)
{
    void *resized;

    while (!(resized = reallocarray(array, count ? count : 1, size)))
        alloc_release_reserve();
    return resized;
}

char *alloc_text(const char *text)
{
    const size_t size = strlen(text) + 1;

    return memcpy(alloc_array(size, 1), text, size);
}

static __attribute__((format(printf, 1, 0))) char *format_arguments(const char *format, va_list arguments)
{
    va_list again;

    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);

    char *text = alloc_array(size, 1);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *alloc_format(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = format_arguments(format, arguments);
    va_end(arguments);
    return text;
}

void alloc_append(char **text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *tail = format_arguments(format, arguments);
    va_end(arguments);

    char *joined = alloc_format("%s%s", *text ? *text : "", tail);
    free(tail);
    free(*text);
    *text = joined;
}
