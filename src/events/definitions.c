#include "events/definitions.h"

#include <ctype.h>

#include "events/mode.h"
#include "events/name.h"

struct definition *definitions_by_name(const struct definitions *definitions, const char *name)
{
    return tree_find(&definitions->by_name, &(struct definition){.name = (char *)name},
                     tree_by_name_in_any_case);
}

struct definition *definitions_find(const struct definitions *definitions, const char *word, enum mode *mode)
{
    AUTO_FREE char *body = alloc_text(word);

    mode_take_letters(body);

    AUTO_FREE char *spelling = mode_add_letters(body, word + strlen(body));
    AUTO_FREE char *name = name_from_spelling(spelling);
    *mode = mode_take(name);
    return *mode && !text_after(word, "PAPI_") && !strpbrk(word, "{/*?[")
               ? definitions_by_name(definitions, name)
               : NULL;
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
        ALLOC(struct definition, .name = text_in_lower_case(name), .text = alloc_text(text), .line = line);

    vec_append(&definitions->all, definition);
    return tree_add(&definitions->by_name, definition, tree_by_name_in_any_case);
}

int definitions_add(struct definitions *definitions, const char *name, const char *text, int line,
                    struct reason *why)
{
    const struct definition *earlier = definitions_by_name(definitions, name);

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

void definitions_clear(struct definitions *definitions)
{
    vec_for_each (struct definition, definition, &definitions->all) {
        selection_clear(&definition->selection);
        free(definition->formula);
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

    if (definition->refusal || definition->formula)
        return alloc_text(definition->refusal ? definition->refusal : definition->formula);
    vec_for_each (const struct event, event, &definition->selection.events)
        vec_append(&names, event->name);

    return text_join(&names, ",");
}
