#include "config/ini_file.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

#define BLANKS " \t\v\f"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct parser {
    const struct ini_reader *reader;
    const char *rest; /* of the file */
    int line;
    const char *section; /* NULL under a bad header */
    char *unclaimed;     /* the last line, until inih has made a pair of it */
};

static void report(const struct parser *parser, const char *text, const char *fault)
{
    struct reason why;

    reason_set(&why, -EINVAL, "%s %s", reason_quote(text).text, fault);
    parser->reader->problem(parser->reader->context, parser->line, why.text);
}

/* A copy without the white space and the pair of quotes around it. */
static char *bare(const char *text, size_t length)
{
    for (; length > 0 && isspace((unsigned char)*text); length--)
        text++;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    if (length >= 2 && strchr("\"'", *text) && text[length - 1] == *text)
        return alloc_format("%.*s", (int)length - 2, text + 1);
    return alloc_format("%.*s", (int)length, text);
}

static bool is_comment_or_blank(const char *text)
{
    return strchr("#;", text[strspn(text, BLANKS)]) != NULL;
}

/* inih would keep the last section in force after a broken header, and drop what follows a good one. */
static void take_header(struct parser *parser, const char *header)
{
    const size_t end = strcspn(header, "]");
    char *name = bare(header + 1, end - 1);

    parser->section = NULL;
    for (const char *const *section = parser->reader->sections; *section && header[end]; section++)
        if (strcasecmp(*section, name) == 0)
            parser->section = *section;
    free(name);

    if (!header[end])
        report(parser, header, "lacks its ], so the keys under it are skipped");
    else if (!parser->section)
        report(parser, header, "is not a section, so the keys under it are skipped");
    else if (!is_comment_or_blank(header + end + 1))
        report(parser, header, "has text after its ]; put that on a line of its own");
}

static int take_pair(void *user, const char *section, const char *name, const char *value)
{
    struct parser *parser = user;
    char *bare_value = bare(value, strlen(value));

    (void)section;
    if (parser->section)
        parser->reader->pair(parser->reader->context, parser->line, parser->section, name, bare_value);
    free(bare_value);
    free(parser->unclaimed);
    parser->unclaimed = NULL;
    return 1;
}

static char *cut_line(struct parser *parser)
{
    const char *start =
        text_after(parser->rest, BYTE_ORDER_MARK) ? parser->rest + strlen(BYTE_ORDER_MARK) : parser->rest;
    const size_t length = strcspn(start, "\r\n");

    parser->line++;
    parser->rest = start + length;
    if (*parser->rest)
        parser->rest += text_after(parser->rest, "\r\n") ? 2 : 1;
    return alloc_format("%.*s", (int)length, start);
}

static char *next_line(char *buffer, int size, void *stream)
{
    struct parser *parser = stream;

    if (parser->unclaimed)
        report(parser, parser->unclaimed, "is neither [section] nor key = value");
    free(parser->unclaimed);
    parser->unclaimed = NULL;
    if (!*parser->rest)
        return NULL;

    char *line = cut_line(parser);
    const char *text = line + strspn(line, BLANKS);

    *buffer = '\0';
    if (*text == '[') {
        take_header(parser, text);
    } else if (strlen(line) >= (size_t)size) {
        report(parser, text, "is skipped: the line is longer than 65,536 bytes");
    } else if (!is_comment_or_blank(text)) {
        memcpy(buffer, text, strlen(text) + 1);
        parser->unclaimed = alloc_text(text);
    }
    free(line);
    return buffer;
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

int ini_file_read(const char *path, const struct ini_reader *reader, struct reason *why)
{
    char *text = alloc_array(INI_BYTE_LIMIT + 2, 1);
    struct parser parser = {.reader = reader, .rest = text, .section = ""};
    const int error = read_whole(path, text, why);

    ini_max_line = INI_LINE_LIMIT + 1;
    ini_inline_comment_prefixes = "#;";
    if (error == 0)
        ini_parse_stream(next_line, &parser, take_pair, &parser);
    free(text);
    return error;
}
