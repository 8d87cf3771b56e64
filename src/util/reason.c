#include <stdarg.h>

#include "util/util.h"

enum {
    QUOTED_BYTES = 64
};

_Static_assert(REASON_QUOTED_SIZE(QUOTED_BYTES) <= sizeof(struct quoted), "room to escape every byte");

int reason_set(struct reason *reason, int code, const char *format, ...)
{
    struct reason next;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(next.text, sizeof(next.text), format, arguments);
    va_end(arguments);
    *reason = next;
    return code;
}

void reason_quote_into(char *out, const char *text, size_t limit)
{
    size_t taken = 0;

    *out++ = '\'';
    for (; text[taken] && taken < limit; taken++) {
        const unsigned char byte = (unsigned char)text[taken];

        if (byte < ' ' || byte > '~' || byte == '\\' || byte == '\'')
            out += sprintf(out, "\\x%02x", byte);
        else
            *out++ = (char)byte;
    }
    sprintf(out, "%s'", text[taken] ? "..." : "");
}

struct quoted reason_quote(const char *text)
{
    struct quoted quoted;

    reason_quote_into(quoted.text, text, QUOTED_BYTES);
    return quoted;
}
