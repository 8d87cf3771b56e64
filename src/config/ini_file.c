/* inih gets one line at a time, as it tells of only the first bad one, and would cut a long one short. */
#include "config/ini_file.h"

#include <ini.h>

#define BLANKS " \t\v\f"

struct parser {
    const struct ini_reader *reader;
    int line;
    const char *section; /* NULL under a bad header */
};

static void report(const struct parser *parser, const char *text, const char *fault)
{
    struct reason why;

    reason_set(&why, -EINVAL, "%s %s", reason_quote(text).text, fault);
    parser->reader->problem(parser->reader->context, parser->line, why.text);
}

static char *unquote(const char *text, size_t length)
{
    const bool is_quoted = length >= 2 && strchr("\"'", *text) && text[length - 1] == *text;

    return alloc_format("%.*s", (int)length - 2 * is_quoted, text + is_quoted);
}

/* inih would keep the last section in force after a broken header, and drop what follows a good one. */
static void take_header(struct parser *parser, const char *header)
{
    const char *start = header + 1 + strspn(header + 1, BLANKS);
    const char *end = strchrnul(start, ']');
    size_t length = (size_t)(end - start);

    while (length > 0 && strchr(BLANKS, start[length - 1]))
        length--;

    AUTO_FREE char *name = unquote(start, length);
    parser->section = NULL;
    for (const char *const *section = parser->reader->sections; *section && *end; section++)
        if (strcasecmp(*section, name) == 0)
            parser->section = *section;

    if (!*end)
        report(parser, header, "lacks its ], so the keys under it are skipped");
    else if (!parser->section)
        report(parser, header, "is not a section, so the keys under it are skipped");
    else if (!strchr("#;", end[1 + strspn(end + 1, BLANKS)]))
        report(parser, header, "has text after its ]; put that on a line of its own");
}

static int take_pair(void *user, UNUSED const char *section, const char *name, const char *value)
{
    const struct parser *parser = user;
    AUTO_FREE char *bare = unquote(value, strlen(value));

    if (parser->section)
        parser->reader->pair(parser->reader->context, parser->line, parser->section, name, bare);
    return 1;
}

static void take_line(struct parser *parser, const char *line)
{
    const char *text = text_after_byte_order_mark(line);

    text += strspn(text, BLANKS);
    parser->line++;
    if (*text == '[')
        take_header(parser, text);
    else if (strlen(line) > INI_LINE_LIMIT)
        report(parser, text, "is skipped: the line is longer than 65,536 bytes");
    else if (ini_parse_string(text, take_pair, parser) != 0)
        report(parser, text, "is neither [section] nor key = value");
}

static int read_whole(const char *path, char *text, struct reason *why)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return reason_set(why, -errno, "%s", strerror(errno));

    const size_t length = fread(text, 1, INI_BYTE_LIMIT + 1, file);
    const int error = ferror(file) ? -errno : 0;
    fclose(file);

    if (error < 0)
        return reason_set(why, error, "%s", strerror(-error));
    if (length > INI_BYTE_LIMIT)
        return reason_set(why, -EFBIG, "it is larger than %d bytes", INI_BYTE_LIMIT);
    if (strlen(text) < length)
        return reason_set(why, -EINVAL, "it has NUL bytes (UTF-16?); save it as UTF-8");
    return 0;
}

void ini_file_parse(const char *text, const struct ini_reader *reader)
{
    AUTO_FREE char *copy = alloc_text(text);
    struct parser parser = {.reader = reader, .section = ""};

    ini_max_line = INI_LINE_LIMIT + 1;
    ini_inline_comment_prefixes = "#;";
    for (char *line = copy; *line;) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (text_after(end, "\r\n") ? 2 : *end != '\0');

        *end = '\0';
        take_line(&parser, line);
        line = next;
    }
}

int ini_file_read(const char *path, const struct ini_reader *reader, struct reason *why)
{
    AUTO_FREE char *text = alloc_array(INI_BYTE_LIMIT + 2, 1);
    const int error = read_whole(path, text, why);

    if (error == 0)
        ini_file_parse(text, reader);
    return error;
}
