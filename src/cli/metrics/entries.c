#include "cli/metrics/entries.h"

#define BLANKS " \t\r\n"

enum {
    OBJECT_BYTES = 1 << 20
};

char *entries_clean(const char *text, size_t limit)
{
    char *line = alloc_checked(strndup(text + strspn(text, BLANKS), limit));
    size_t length = 0;

    for (size_t i = 0; line[i]; i++) {
        if (line[i] < ' ' || line[i] > '~')
            line[i] = strchr(BLANKS, line[i]) ? ' ' : '?';
        length = line[i] == ' ' ? length : i + 1;
    }
    line[length] = '\0';
    return line;
}

static size_t count_lines(const char *from, const char *to)
{
    size_t count = 0;

    for (; (from = memchr(from, '\n', (size_t)(to - from))); from++)
        count++;
    return count;
}

/* For an entry on that line, of which jansson was given so many bytes. */
static int explain(const json_error_t *fault, size_t size, bool is_in_array, size_t line, struct reason *why)
{
    const bool is_at_end = (size_t)fault->position == size;
    AUTO_FREE char *text = entries_clean(fault->text, sizeof(fault->text));

    if (is_at_end && size == OBJECT_BYTES)
        return reason_set(why, -E2BIG, "the entry on line %zu has more than %d bytes", line, OBJECT_BYTES);
    if (is_at_end && (is_in_array || json_error_code(fault) == json_error_premature_end_of_input))
        return reason_set(why, -EINVAL, "it is cut short");
    if (json_error_code(fault) == json_error_stack_overflow)
        return reason_set(why, -E2BIG, "the entry on line %zu is nested too deeply", line);
    return reason_set(why, -EINVAL, "line %zu is not JSON: %s%s", line + (size_t)MAX(fault->line - 1, 0),
                      text, strstr(text, "escape") ? "; write a backslash twice" : "");
}

/* One object at a time, as all of them at once would take several times the memory of the text. */
int entries_read(const char *text, int (*take)(void *context, json_t *entry, size_t line), void *context,
                 struct reason *why)
{
    const char *end = text + strlen(text);
    const char *at = text + strspn(text, BLANKS);
    const bool is_array = *at == '[';
    size_t line = 1;
    int error = 0;

    for (at += is_array; error == 0 && *(at += strspn(at, BLANKS ",")) && !(is_array && *at == ']');) {
        const size_t size = MIN((size_t)(end - at), OBJECT_BYTES);
        json_error_t fault = {0};
        json_t *object = *at == '{'
                             ? json_loadb(at, size, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &fault)
                             : NULL;

        line += count_lines(text, at);
        text = at;
        if (*at != '{')
            return reason_set(why, -EINVAL, "line %zu has %s where an entry of perf list --json belongs",
                              line, reason_quote(at).text);
        if (!object)
            return explain(&fault, size, is_array, line, why);
        error = take(context, object, line);
        json_decref(object);
        at += fault.position;
    }
    if (error == 0 && is_array && (!*at || at[1 + strspn(at + 1, BLANKS)]))
        return reason_set(why, -EINVAL,
                          *at ? "it goes on after the ] that ends its list" : "it is cut short");
    return error;
}
