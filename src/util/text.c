#include <ctype.h>
#include <locale.h>

#include "util/util.h"

const char *text_after(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);

    return strncasecmp(text, prefix, length) == 0 ? text + length : NULL;
}

const char *text_after_byte_order_mark(const char *text)
{
    const char *rest = text_after(text, "\xef\xbb\xbf");

    return rest ? rest : text;
}

bool text_to_u64(const char *text, uint64_t *number)
{
    if (!*text || text[strspn(text, "0123456789")])
        return false;
    errno = 0;

    const uint64_t parsed = strtoull(text, NULL, 10);
    if (errno == 0)
        *number = parsed;
    return errno == 0;
}

bool text_to_u32(const char *text, uint32_t *number)
{
    uint64_t wide;

    if (!text_to_u64(text, &wide) || wide > UINT32_MAX)
        return false;
    *number = (uint32_t)wide;
    return true;
}

/* A program that loads the DSO may have a locale with a decimal comma. */
const char *text_after_double(const char *text, double *number)
{
    const locale_t plain = alloc_checked(newlocale(LC_ALL_MASK, "C", NULL));
    char *end;

    *number = strtod_l(text, &end, plain);
    freelocale(plain);
    return strspn(text, "0123456789.") > 0 && end > text ? end : NULL;
}

bool text_to_double(const char *text, double *number)
{
    const char *rest = text_after_double(text, number);

    return rest && !*rest;
}

uint32_t text_hash(const char *text)
{
    uint32_t hash = 2166136261U;

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 16777619U;
    return hash;
}

/* With the same prime, texts that collide once often do so again, whatever the seed. */
uint32_t text_second_hash(const char *text)
{
    uint64_t hash = UINT64_C(14695981039346656037);

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(1099511628211);
    return (uint32_t)(hash >> 32 ^ hash);
}

int text_compare_items(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

char *text_in_lower_case(const char *text)
{
    char *lower = alloc_text(text);

    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

void text_close_up(char *text, char mark)
{
    char *end = text;

    for (const char *at = text; *at; at++) {
        while (*at == mark && end > text && isblank((unsigned char)end[-1]))
            end--;
        if (!isblank((unsigned char)*at) || end == text || end[-1] != mark)
            *end++ = *at;
    }
    *end = '\0';
}

void text_append_copies(struct vec *copies, const struct vec *texts)
{
    vec_for_each (const char, text, texts)
        vec_append(copies, alloc_text(text));
}

void text_split(char *text, struct vec *words)
{
    char *word;

    text = (char *)text_after_byte_order_mark(text);
    while ((word = strsep(&text, ", \t\r\n")))
        if (*word)
            vec_append(words, word);
}

char *text_join(const struct vec *words, const char *separator)
{
    size_t size = 1;

    vec_for_each (const char, word, words)
        size += strlen(word) + strlen(separator);

    char *text = alloc_array(size, 1);
    char *end = text;
    vec_for_each (const char, word, words)
        end = stpcpy(stpcpy(end, word_index > 0 ? separator : ""), word);
    return text;
}

bool text_is_among(const struct vec *texts, const char *text)
{
    vec_for_each (const char, other, texts)
        if (strcmp(other, text) == 0)
            return true;
    return false;
}

char *text_without_last_slashes(const char *path)
{
    size_t length = strlen(path);

    while (length > 1 && path[length - 1] == '/')
        length--;
    return alloc_format("%.*s", (int)length, path);
}

void text_append_copy(const char *text, void *copies)
{
    vec_append(copies, alloc_text(text));
}
