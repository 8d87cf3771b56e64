#include "events/definitions.h"

#include <ctype.h>

#include "events/lookup.h"
#include "events/mode.h"
#include "events/name.h"

/* A list of events in the making. */
struct gathering {
    const struct definitions *definitions;
    struct vec *events;
    void *seen; /* events and groups */
    struct reason *why;
};

static struct definition *find(const struct definitions *definitions, const char *name)
{
    return tree_find(&definitions->by_name, &(struct definition){.name = (char *)name},
                     tree_by_name_in_any_case);
}

struct definition *definitions_find(const struct definitions *definitions, const char *word, enum mode *mode)
{
    AUTO_FREE char *name = name_from_spelling(word);

    *mode = mode_take(name);
    return *mode && !text_after(word, "PAPI_") ? find(definitions, name) : NULL;
}

static bool is_good_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isascii(*at) || !(isalnum((unsigned char)*at) || *at == '_'))
            return false;
    return isalpha((unsigned char)*name) && !strstr(name, NAME_MASK_JOINT) && name[strlen(name) - 1] != '_' &&
           !text_after(name, "PAPI_") && strlen(name) <= NAME_BYTE_LIMIT;
}

struct definition *definitions_insert(struct definitions *definitions, const char *name, const char *text,
                                      int line)
{
    struct definition *definition =
        ALLOC(struct definition, .name = alloc_text(name), .text = alloc_text(text), .line = line);

    for (char *at = definition->name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    vec_append(&definitions->all, definition);
    return tree_add(&definitions->by_name, definition, tree_by_name_in_any_case);
}

int definitions_add(struct definitions *definitions, const char *name, const char *text, int line,
                    struct reason *why)
{
    const struct definition *earlier = find(definitions, name);

    if (!is_good_name(name))
        return reason_set(
            why, -EINVAL,
            "%s cannot be a metric's name; start with a letter, but not with PAPI_, and use only letters "
            "and digits, joined by single underscores",
            reason_quote(name).text);
    if (strcasecmp(name, "all") == 0)
        return reason_set(why, -EINVAL, "%s always means every preset; choose another name",
                          reason_quote(name).text);
    if (earlier && strcasecmp(earlier->text, text) == 0)
        return 0;
    if (earlier)
        return reason_set(why, -EINVAL, "%s is defined on line %d already; keep one of the two",
                          reason_quote(name).text, earlier->line);
    if (definitions->all.count == DEFINITION_LIMIT)
        return reason_set(why, -EINVAL, "%s is past the limit of %d definitions", reason_quote(name).text,
                          DEFINITION_LIMIT);
    definitions_insert(definitions, name, text, line);
    return 0;
}

static int gather_event(struct gathering *gathering, const struct event *event)
{
    const int error = event_check(event, gathering->why);

    if (error == 0 && !tree_find(&gathering->seen, event, tree_by_address)) {
        tree_add(&gathering->seen, event, tree_by_address);
        vec_append(gathering->events, event);
    }
    return error;
}

static int gather_group(struct gathering *gathering, const struct definition *group, enum mode mode)
{
    struct catalog *catalog = gathering->definitions->catalog;
    int error = 0;

    if (group->refusal && group->faulty)
        return reason_set(gathering->why, -ENOENT, "%s is not usable: %s", group->name, group->refusal);
    if (group->refusal)
        return reason_set(gathering->why, -EOPNOTSUPP, "nothing of %s counts here: %s", group->name,
                          group->refusal);
    if (mode == MODE_ALL && tree_find(&gathering->seen, group, tree_by_address))
        return 0;
    if (mode == MODE_ALL)
        tree_add(&gathering->seen, group, tree_by_address);
    for (size_t i = 0; i < group->events.count && error == 0; i++) {
        const struct event *event = group->events.items[i];

        error = gather_event(gathering,
                             mode == MODE_ALL ? event : catalog_adopt(catalog, mode_restrict(event, mode)));
    }
    return error;
}

static int gather_word(struct gathering *gathering, const char *word)
{
    const struct event *event;
    enum mode mode;
    const struct definition *definition = definitions_find(gathering->definitions, word, &mode);

    if (definition && (!definition->is_alias || definition->refusal))
        return gather_group(gathering, definition, mode);

    const int error = lookup_word(gathering->definitions->catalog, word, &event, gathering->why);
    return error < 0 ? error : gather_event(gathering, event);
}

int definitions_split(char *text, struct vec *words, struct reason *why)
{
    text_split(text, words);
    if (words->count > LIST_LIMIT)
        return reason_set(why, -EINVAL, "the list has %zu names, and the limit is %d", words->count,
                          LIST_LIMIT);
    return 0;
}

int definitions_gather(const struct definitions *definitions, const struct vec *words, struct vec *events,
                       struct reason *why)
{
    struct reason latest;
    struct gathering gathering = {.definitions = definitions, .events = events, .why = &latest};
    int result = 0;

    /* It goes on past a refusal: a typo further on is the more useful thing to report. */
    vec_for_each (const char, word, words) {
        int error = lookup_check_syntax(word, &latest);

        if (error == 0)
            error = gather_word(&gathering, word);
        if (error < 0 && (result == 0 || error != -EOPNOTSUPP))
            result = reason_set(why, error, "%s", latest.text);
        if (error < 0 && error != -EOPNOTSUPP)
            break;
    }
    tree_clear(&gathering.seen);
    return result;
}

void definitions_suggest(const struct definitions *definitions, const struct vec *words, struct reason *why)
{
    const struct event *event;
    struct reason unused;
    enum mode mode;

    vec_for_each (const char, word, words) {
        const struct definition *definition = definitions_find(definitions, word, &mode);

        if (definition && definition->faulty)
            return;
        if (!definition && lookup_word(definitions->catalog, word, &event, &unused) == -ENOENT) {
            lookup_suggest(definitions->catalog, word, why);
            return;
        }
    }
}

int definitions_expand(const struct definitions *definitions, const char *text, struct vec *events,
                       struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(text);
    AUTO_CLEAR struct vec words = {0};
    int error = definitions_split(copy, &words, why);

    if (error == 0)
        error = definitions_gather(definitions, &words, events, why);
    if (error == -ENOENT)
        definitions_suggest(definitions, &words, why);
    return error == -ENOENT ? -EINVAL : error;
}

void definitions_clear(struct definitions *definitions)
{
    vec_for_each (struct definition, definition, &definitions->all) {
        vec_clear(&definition->events);
        free(definition->refusal);
        free(definition->text);
        free(definition->name);
    }
    vec_free_items(&definitions->all);
    tree_clear(&definitions->by_name);
}

char *definition_describe(const struct definition *definition)
{
    AUTO_CLEAR struct vec names = {0};

    if (definition->refusal)
        return alloc_text(definition->refusal);
    vec_for_each (const struct event, event, &definition->events)
        vec_append(&names, event->name);

    return text_join(&names, ",");
}
