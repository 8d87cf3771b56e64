#include "base/text.h"

#include <stdlib.h>
#include <string.h>

const char *text_after(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);

    return strncasecmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_to_u32(const char *text, uint32_t *number)
{
    if (!*text || text[strspn(text, "0123456789")])
        return false;

    const unsigned long long value = strtoull(text, NULL, 10);
    if (value > UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    return true;
}

uint32_t text_hash(const char *text)
{
    uint32_t hash = 2166136261U;

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 16777619U;
    return hash;
}

void text_split(char *text, struct list *words)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *word;

    if (text_after(text, byte_order_mark))
        text += strlen(byte_order_mark);
    while ((word = strsep(&text, ", \t\r\n")))
        if (*word)
            list_append(words, word);
}
