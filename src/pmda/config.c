#include "pmda/config.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "engine/meter.h"

enum {
    PROBLEM_LIMIT = 50
};

struct parser {
    struct config *config;
    struct access *access;
    struct list *problems;
    const char *path;
    const char *rest; /* of the file */
    int line;
    struct list first_values; /* by index in keys[] */
};

static int set_engine(struct parser *parser, char *value, struct reason *why)
{
    const struct engine *engine = meter_find_engine(value);

    if (!engine)
        return reason_set(why, -EINVAL, "engine is perf or eventset, not %s", reason_quote(value).text);
    parser->config->engine = engine;
    return 0;
}

static int set_auto_enable(struct parser *parser, char *value, struct reason *why)
{
    if (text_to_u32(value, &parser->config->settings.lease_seconds))
        return 0;
    return reason_set(why, -EINVAL, "auto_enable is a whole number of seconds, or 0 for off, not %s",
                      reason_quote(value).text);
}

static int set_multiplex(struct parser *parser, char *value, struct reason *why)
{
    static const char *const no_and_yes[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};

    for (size_t i = 0; i < sizeof(no_and_yes) / sizeof(*no_and_yes); i++) {
        if (strcasecmp(value, no_and_yes[i]) == 0) {
            parser->config->settings.multiplex = i % 2 == 1;
            return 0;
        }
    }
    return reason_set(why, -EINVAL, "multiplex is yes or no, not %s", reason_quote(value).text);
}

/* One account that is gone must not lock the others out. */
static int grant_each(struct parser *parser, char *value, enum role role, struct reason *why)
{
    struct list names = {0};
    int result = 0;

    text_split(value, &names);
    list_for_each (const char, name, &names)
        if (access_grant(parser->access, name, role, why) < 0)
            result = -EINVAL;
    list_clear(&names);
    return result;
}

static int add_readers(struct parser *parser, char *value, struct reason *why)
{
    parser->config->names_readers = true;
    return grant_each(parser, value, ROLE_READER, why);
}

static int add_controllers(struct parser *parser, char *value, struct reason *why)
{
    return grant_each(parser, value, ROLE_CONTROLLER, why);
}

static int add_start_events(struct parser *parser, char *value, struct reason *why)
{
    const size_t size = strlen(value) + 1;

    if (parser->config->start.count == COUNTERS_EVENT_LIMIT)
        return reason_set(why, -EINVAL, "there are more than %d events lines", COUNTERS_EVENT_LIMIT);

    struct start_line *line = alloc_array(1, sizeof(*line) + size);
    line->number = parser->line;
    memcpy(line->events, value, size);
    list_append(&parser->config->start, line);
    return 0;
}

static const struct key {
    const char *section;
    const char *name;
    int (*apply)(struct parser *parser, char *value, struct reason *why);
    bool repeats;
} keys[] = {
    {"agent", "engine", set_engine, false},       {"agent", "auto_enable", set_auto_enable, false},
    {"agent", "multiplex", set_multiplex, false}, {"access", "read", add_readers, true},
    {"access", "control", add_controllers, true}, {"start", "events", add_start_events, true},
};

static int apply_key(struct parser *parser, const char *section, const char *name, char *value,
                     struct reason *why)
{
    const size_t count = sizeof(keys) / sizeof(*keys);
    size_t index = 0;

    while (index < count && strcasecmp(keys[index].name, name) != 0)
        index++;
    if (index == count)
        return reason_set(
            why, -EINVAL,
            "%s is not a key; [agent] has engine, auto_enable and multiplex, [access] has read and "
            "control, and [start] has events",
            reason_quote(name).text);

    const struct key *key = &keys[index];
    const char *first_value = list_get(&parser->first_values, index);

    if (strcasecmp(key->section, section) != 0)
        return reason_set(why, -EINVAL, "%s belongs under [%s]", key->name, key->section);
    if (first_value && strcasecmp(first_value, value) != 0)
        return reason_set(why, -EINVAL, "%s is %s already; keep one of the two lines", key->name,
                          reason_quote(first_value).text);

    const int error = key->apply(parser, value, why);
    if (error == 0 && !key->repeats && !first_value)
        list_put(&parser->first_values, index, alloc_text(value));
    return error;
}

/* A copy without the white space and the pair of quotes around it. */
static char *bare(const char *text)
{
    size_t length;

    text += strspn(text, " \t");
    for (length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);)
        length--;
    if (length >= 2 && strchr("\"'", *text) && text[length - 1] == *text)
        return alloc_format("%.*s", (int)length - 2, text + 1);
    return alloc_format("%.*s", (int)length, text);
}

static int handle_pair(void *user, const char *section, const char *name, const char *value)
{
    struct parser *parser = user;
    char *bare_section = bare(section);
    char *bare_value = bare(value);
    struct reason why;

    if (apply_key(parser, bare_section, name, bare_value, &why) < 0)
        config_report(parser->problems, parser->path, parser->line, why.text);
    free(bare_value);
    free(bare_section);
    return 1;
}

/* inih tells its handler no line numbers, and would take the rest of a long line for the next one. */
static char *next_line(char *buffer, int size, void *stream)
{
    struct parser *parser = stream;
    const size_t length = strcspn(parser->rest, "\r\n");

    if (!*parser->rest)
        return NULL;
    parser->line++;
    if (length < (size_t)size) {
        *(char *)mempcpy(buffer, parser->rest, length) = '\0';
    } else {
        config_report(parser->problems, parser->path, parser->line, "the line is longer than 65,536 bytes");
        *buffer = '\0';
    }
    parser->rest += length;
    if (*parser->rest)
        parser->rest += text_after(parser->rest, "\r\n") ? 2 : 1;
    return buffer;
}

static void parse(struct parser *parser)
{
    ini_max_line = CONFIG_LINE_LIMIT + 1;
    ini_allow_multiline = false; /* so that keys may be indented */
    ini_inline_comment_prefixes = "#;";

    const int bad_line = ini_parse_stream(next_line, parser, handle_pair, parser);
    if (bad_line > 0)
        config_report(parser->problems, parser->path, bad_line, "expected [section] or key = value");
    list_free_items(&parser->first_values);
}

static int read_whole(const char *path, char *text, struct reason *why)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return reason_set(why, -errno, "%s", strerror(errno));

    const size_t length = fread(text, 1, CONFIG_BYTE_LIMIT + 1, file);
    const int error = ferror(file) ? -errno : 0;
    fclose(file);

    if (error < 0)
        return reason_set(why, error, "%s", strerror(-error));
    if (length > CONFIG_BYTE_LIMIT)
        return reason_set(why, -EFBIG, "it is larger than %d bytes", CONFIG_BYTE_LIMIT);
    if (strlen(text) < length)
        return reason_set(why, -EINVAL, "it has NUL bytes (UTF-16?); save it as UTF-8");
    return 0;
}

void config_read(struct config *config, const char *path, bool must_exist, struct access *access,
                 struct list *problems)
{
    char *text = alloc_array(CONFIG_BYTE_LIMIT + 2, 1);
    struct parser parser = {
        .config = config, .access = access, .problems = problems, .path = path, .rest = text};
    struct reason why;
    const int error = read_whole(path, text, &why);

    *config = (struct config){.engine = &perf_engine, .settings = {.lease_seconds = 120, .multiplex = true}};
    if (error == 0)
        parse(&parser);
    else if (error != -ENOENT || must_exist)
        list_append(problems, alloc_format("%s cannot be read: %s", reason_quote(path).text, why.text));
    free(text);
}

void config_clear(struct config *config)
{
    list_free_items(&config->start);
}

void config_report(struct list *problems, const char *path, int line, const char *sentence)
{
    if (problems->count < PROBLEM_LIMIT)
        list_append(problems, alloc_format("%s line %d: %s", reason_quote(path).text, line, sentence));
}
