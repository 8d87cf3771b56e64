#include "config/config.h"

#include "config/ini_file.h"
#include "config/problem.h"
#include "events/cpu_file.h"

enum {
    START_LINE_LIMIT = 1024
};

struct parser {
    struct config *config;
    struct vec *problems;
    int line;
    struct table first_values; /* by index in keys[] */
};

static int set_engine(struct parser *parser, char *value, struct reason *why)
{
    if (strcasecmp(value, "perf") != 0 && strcasecmp(value, "eventset") != 0)
        return reason_set(why, -EINVAL, "engine is perf or eventset, not %s", reason_quote(value).text);
    parser->config->uses_eventsets = strcasecmp(value, "eventset") == 0;
    return 0;
}

const char *config_name_attribution(enum attribution_choice choice)
{
    return (const char *const[]){"auto", "bpf", "perf"}[choice];
}

static int set_attribution(struct parser *parser, char *value, struct reason *why)
{
    for (enum attribution_choice choice = ATTRIBUTION_AUTO; choice <= ATTRIBUTION_PERF; choice++) {
        if (strcasecmp(value, config_name_attribution(choice)) == 0) {
            parser->config->attribution = choice;
            return 0;
        }
    }
    return reason_set(why, -EINVAL, "attribution is auto, bpf or perf, not %s", reason_quote(value).text);
}

static int set_auto_enable(struct parser *parser, char *value, struct reason *why)
{
    if (text_to_u32(value, &parser->config->lease_seconds))
        return 0;
    return reason_set(why, -EINVAL, "auto_enable is a whole number of seconds, or 0 for off, not %s",
                      reason_quote(value).text);
}

static int set_flag(bool *flag, const char *key, const char *value, struct reason *why)
{
    static const char *const no_and_yes[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};

    for (size_t i = 0; i < COUNT_OF(no_and_yes); i++) {
        if (strcasecmp(value, no_and_yes[i]) == 0) {
            *flag = i % 2 == 1;
            return 0;
        }
    }
    return reason_set(why, -EINVAL, "%s is yes or no, not %s", key, reason_quote(value).text);
}

static int set_multiplex(struct parser *parser, char *value, struct reason *why)
{
    return set_flag(&parser->config->multiplex, "multiplex", value, why);
}

static int set_remember(struct parser *parser, char *value, struct reason *why)
{
    return set_flag(&parser->config->remembers, "remember", value, why);
}

static int set_cpus(struct parser *parser, char *value, struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(value);
    AUTO_CLEAR struct vec ranges = {0};

    text_close_up(copy, '-');
    text_split(copy, &ranges);

    AUTO_FREE char *list = text_join(&ranges, ",");
    parser->config->cpus_line = parser->line;
    if (strcasecmp(list, "all") == 0 || (*list && cpu_list_parse(&parser->config->cpus, list) == 0))
        return 0;
    return reason_set(why, -EINVAL, "cpus is a list like 0-3,8 of numbers below %d, or all, not %s",
                      CPU_LIMIT, reason_quote(value).text);
}

/* One account that is gone must not lock the others out. */
static int grant_each(struct parser *parser, char *value, enum role role, struct reason *why)
{
    AUTO_CLEAR struct vec names = {0};

    text_split(value, &names);
    vec_for_each (const char, name, &names)
        if (grants_add(&parser->config->grants, name, role, parser->line, why) < 0)
            config_report(parser->config, parser->problems, parser->line, why->text);
    return 0;
}

static int add_readers(struct parser *parser, char *value, struct reason *why)
{
    parser->config->names_readers = true;
    return grant_each(parser, value, ROLE_READER, why);
}

static int add_users(struct parser *parser, char *value, struct reason *why)
{
    return grant_each(parser, value, ROLE_USER, why);
}

static int add_controllers(struct parser *parser, char *value, struct reason *why)
{
    return grant_each(parser, value, ROLE_CONTROLLER, why);
}

static int add_start_line(const struct parser *parser, struct vec *lines, const char *value,
                          struct reason *why)
{
    const size_t size = strlen(value) + 1;

    if (lines->count == START_LINE_LIMIT)
        return reason_set(why, -EINVAL, "there are more than %d lines with this key", START_LINE_LIMIT);

    struct start_line *line = alloc_array(1, sizeof(*line) + size);
    line->number = parser->line;
    memcpy(line->text, value, size);
    vec_append(lines, line);
    return 0;
}

static int add_start_events(struct parser *parser, char *value, struct reason *why)
{
    return add_start_line(parser, &parser->config->start_events, value, why);
}

static int add_start_targets(struct parser *parser, char *value, struct reason *why)
{
    return add_start_line(parser, &parser->config->start_targets, value, why);
}

static const struct key {
    const char *section;
    const char *name;
    int (*apply)(struct parser *parser, char *value, struct reason *why);
    bool takes_lists; /* on as many lines as it has */
} keys[] = {
    {"agent", "engine", set_engine, false},       {"agent", "auto_enable", set_auto_enable, false},
    {"agent", "multiplex", set_multiplex, false}, {"agent", "remember", set_remember, false},
    {"agent", "cpus", set_cpus, false},           {"agent", "attribution", set_attribution, false},
    {"access", "read", add_readers, true},        {"access", "control", add_controllers, true},
    {"access", "measure", add_users, true},       {"start", "events", add_start_events, true},
    {"start", "attach", add_start_targets, true},
};

static const struct key *find_key(const char *name)
{
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (strcasecmp(key->name, name) == 0)
            return key;
    return NULL;
}

char *config_explain_definition(const struct definition *definition, const char *refusal)
{
    const struct key *key = find_key(definition->name);

    return key ? alloc_format("%s belongs under [%s]; as a name for events, %s", key->name, key->section,
                              refusal)
               : alloc_text(refusal);
}

static int apply_key(struct parser *parser, const char *section, const char *name, char *value,
                     struct reason *why)
{
    const struct key *key = find_key(name);

    /* Any name is free there, but a misplaced list such as read = all could pass for a group. */
    if (!(key && key->takes_lists) && strcmp(section, "events") == 0)
        return definitions_add(&parser->config->definitions, name, value, parser->line, why);
    if (!key)
        return reason_set(why, -EINVAL,
                          "%s is not a key; [agent] has engine, auto_enable, multiplex, remember, cpus and "
                          "attribution, [access] has read, measure and "
                          "control, [start] has events and attach, and other names go under [events]",
                          reason_quote(name).text);

    const size_t index = (size_t)(key - keys);
    const char *first_value = table_get(&parser->first_values, index);

    if (strcasecmp(key->section, section) != 0)
        return reason_set(why, -EINVAL, "%s belongs under [%s]", key->name, key->section);
    if (first_value && strcasecmp(first_value, value) != 0)
        return reason_set(why, -EINVAL, "%s is %s already; keep one of the two lines", key->name,
                          reason_quote(first_value).text);

    const int error = key->apply(parser, value, why);
    if (error == 0 && !key->takes_lists && !first_value)
        table_put(&parser->first_values, index, alloc_text(value));
    return error;
}

static void take_problem(void *context, int line, const char *sentence)
{
    const struct parser *parser = context;

    config_report(parser->config, parser->problems, line, sentence);
    if (!parser->config->fault)
        parser->config->fault = problem_describe(parser->config->path, line, sentence);
}

static void take_pair(void *context, int line, const char *section, const char *name, char *value)
{
    struct parser *parser = context;
    struct reason why;

    parser->line = line;
    if (apply_key(parser, section, name, value, &why) < 0)
        take_problem(parser, line, why.text);
}

void config_read(struct config *config, const char *path, bool must_exist, struct vec *problems)
{
    static const char *const sections[] = {"agent", "access", "start", "events", NULL};
    struct parser parser = {.config = config, .problems = problems};
    struct reason why;

    *config =
        (struct config){.path = alloc_text(path), .lease_seconds = 120, .multiplex = true, .remembers = true};

    const int error =
        ini_file_read(path, &(struct ini_reader){sections, take_pair, take_problem, &parser}, &why);
    if (error < 0 && (error != -ENOENT || must_exist)) {
        config->fault = alloc_format("%s cannot be read: %s", reason_quote(path).text, why.text);
        vec_append(problems, alloc_text(config->fault));
    }
    table_free_items(&parser.first_values);
}

void config_clear(struct config *config)
{
    vec_for_each (struct cpu_file, cpu_file, &config->cpu_files)
        cpu_file_free(cpu_file);
    vec_clear(&config->cpu_files);
    definitions_clear(&config->definitions);
    vec_free_items(&config->start_events);
    vec_free_items(&config->start_targets);
    grants_clear(&config->grants);
    free(config->fault);
    free(config->path);
}

void config_report(const struct config *config, struct vec *problems, int line, const char *sentence)
{
    problem_report(problems, config->path, line, sentence);
}
