#include <stdarg.h>

#include "util/util.h"

void *alloc_checked(void *block)
{
    if (!block) {
        fputs("pmdapapi: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *alloc_array(size_t count, size_t size)
{
    return alloc_checked(calloc(count ? count : 1, size));
}

void *alloc_resize(void *array, size_t count, size_t size)
{
    return alloc_checked(reallocarray(array, count ? count : 1, size));
}

char *alloc_text(const char *text)
{
    return alloc_checked(strdup(text));
}

static __attribute__((format(printf, 1, 0))) char *format_arguments(const char *format, va_list arguments)
{
    char *text;

    return alloc_checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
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
    AUTO_FREE char *tail = format_arguments(format, arguments);
    va_end(arguments);

    char *joined = alloc_format("%s%s", *text ? *text : "", tail);
    free(*text);
    *text = joined;
}
