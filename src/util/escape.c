#include <ctype.h>

#include "util/util.h"

char *escape_text(const char *text, const char *spared)
{
    char *escaped = alloc_array(strlen(text) * 3 + 1, 1);
    char *out = escaped;

    for (; *text; text++) {
        const unsigned char byte = (unsigned char)*text;

        if ((byte <= ' ' || byte > '~' || strchr("%,\"'*?[", byte)) && !strchr(spared, byte))
            out += sprintf(out, "%%%02X", byte);
        else
            *out++ = *text;
    }
    return escaped;
}

static char byte_at(const char *at)
{
    if (*at != '%' || !isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
        return '\0';
    return (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
}

char *escape_undo(const char *escaped)
{
    char *text = alloc_array(strlen(escaped) + 1, 1);

    for (char *out = text; *escaped; out++) {
        if ((*out = byte_at(escaped)))
            escaped += strlen("%XX");
        else
            *out = *escaped++;
    }
    return text;
}
