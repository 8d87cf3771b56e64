#include "events/gather.h"

#include "events/imported.h"
#include "events/list.h"
#include "events/lookup.h"
#include "events/word.h"

/* These bound the time that one list takes: a glob lists folders, and each box of a new event is probed. */
enum {
    GLOB_LIMIT = 64,
    BOX_LIMIT = 8192,
};

/* A list of events in the making. */
struct gathering {
    const struct definitions *definitions;
    struct selection *selection;
    struct vec *braces; /* those that the word is in, or NULL */
    void *seen;         /* events and groups */
    size_t names;       /* with those in braces and the matches of globs */
    size_t globs;
    size_t boxes;
    struct reason *why;
};

static int gather_event(struct gathering *gathering, const struct event *event)
{
    const int error = event_check(event, gathering->why);

    if (error < 0)
        return error;
    if (gathering->braces)
        vec_include(gathering->braces, event);
    if (!tree_find(&gathering->seen, event, tree_by_address)) {
        tree_add(&gathering->seen, event, tree_by_address);
        vec_append(&gathering->selection->events, event);
    }
    return 0;
}

static int explain_faulty(const struct definition *definition, struct reason *why)
{
    return reason_set(why, -ENOENT, "%s is not usable: %s", definition->name, definition->refusal);
}

static int gather_group(struct gathering *gathering, const struct definition *group, enum mode mode)
{
    struct catalog *catalog = gathering->definitions->catalog;
    const bool is_plain = mode == MODE_ALL && !gathering->braces;
    int error = 0;

    if (group->faulty)
        return explain_faulty(group, gathering->why);
    if (group->refusal)
        return reason_set(gathering->why, -EOPNOTSUPP, "nothing of %s counts here: %s", group->name,
                          group->refusal);
    if (is_plain && tree_find(&gathering->seen, group, tree_by_address))
        return 0;
    if (is_plain)
        tree_add(&gathering->seen, group, tree_by_address);

    struct vec *together = selection_add_set(&gathering->selection->groups);
    for (size_t i = 0; i < group->selection.events.count && error == 0; i++) {
        vec_append(together, lookup_in_mode(catalog, group->selection.events.items[i], mode));
        error = gather_event(gathering, together->items[i]);
    }
    for (size_t i = 0; i < group->selection.braces.count && error == 0 && !gathering->braces; i++) {
        struct vec *braces = selection_add_set(&gathering->selection->braces);

        vec_for_each (const struct event, event, (const struct vec *)group->selection.braces.items[i])
            vec_append(braces, lookup_in_mode(catalog, event, mode));
    }
    return error;
}

static int gather_glob(struct gathering *gathering, const char *glob)
{
    AUTO_CLEAR struct vec events = {0};

    if (++gathering->globs > GLOB_LIMIT)
        return reason_set(gathering->why, -EINVAL, "the list has more than %d globs", GLOB_LIMIT);

    int error = word_match(gathering->definitions->catalog, glob, LIST_LIMIT - gathering->names, &events,
                           gathering->why);
    gathering->names += events.count;
    for (size_t i = 0; i < events.count && error == 0; i++)
        error = gather_event(gathering, events.items[i]);
    return error;
}

static int gather_word(struct gathering *gathering, const char *word)
{
    const struct event *event;
    enum mode mode;
    const struct definition *definition = definitions_find(gathering->definitions, word, &mode);

    if (list_is_glob(word))
        return gather_glob(gathering, word);
    if (++gathering->names > LIST_LIMIT)
        return reason_set(gathering->why, -EINVAL, "%s takes the list past its limit of %d events",
                          reason_quote(word).text, LIST_LIMIT);
    if (definition && (!definition->is_alias || definition->refusal))
        return gather_group(gathering, definition, mode);

    const int error = imported_word_lookup(gathering->definitions->catalog, word, &event, gathering->why);
    if (error == 0 && (event->origin == ORIGIN_UNCORE || event->operand_count > EVENT_OPERAND_LIMIT) &&
        (gathering->boxes += event->operand_count) > BOX_LIMIT)
        return reason_set(gathering->why, -EINVAL,
                          "the list's events count on more than %d boxes or counters", BOX_LIMIT);
    return error < 0 ? error : gather_event(gathering, event);
}

/* It goes on past a refusal: a typo further on is the more useful thing to report. */
static int gather_each(struct gathering *gathering, const struct vec *words, struct reason *why)
{
    int result = 0;

    vec_for_each (const char, word, words) {
        AUTO_FREE_ITEMS struct vec inside = {0};
        struct reason latest;
        int error = 0;

        gathering->why = &latest;
        if (!gathering->braces)
            error = list_is_braces(word) ? list_open_braces(word, &inside, &latest)
                                         : list_check_word(word, &latest);
        if (error == 0 && inside.count > 0) {
            gathering->braces = selection_add_set(&gathering->selection->braces);
            error = gather_each(gathering, &inside, &latest);
            gathering->braces = NULL;
        } else if (error == 0) {
            error = gather_word(gathering, word);
        }
        gathering->why = NULL;
        if (error == 0 && gathering->selection->braces.count > LIST_LIMIT)
            error = reason_set(&latest, -EINVAL, "the list has more than %d pairs of braces", LIST_LIMIT);
        if (error < 0 && (result == 0 || error != -EOPNOTSUPP))
            result = reason_set(why, error, "%s", latest.text);
        if (error < 0 && error != -EOPNOTSUPP)
            break;
    }
    return result;
}

int gather_words(const struct definitions *definitions, const struct vec *words, struct selection *selection,
                 struct reason *why)
{
    struct gathering gathering = {.definitions = definitions, .selection = selection};
    const int error = gather_each(&gathering, words, why);

    tree_clear(&gathering.seen);
    return error;
}

int gather_one(const struct definitions *definitions, const char *word, const struct event **event,
               struct reason *why)
{
    enum mode mode;
    const struct definition *definition = definitions_find(definitions, word, &mode);

    if (definition && definition->faulty)
        return explain_faulty(definition, why);
    return imported_word_lookup(definitions->catalog, word, event, why);
}

bool gather_suggest(const struct definitions *definitions, const struct vec *words, struct reason *why)
{
    const struct event *event;
    struct reason unused;
    enum mode mode;

    vec_for_each (const char, word, words) {
        const struct definition *definition = definitions_find(definitions, word, &mode);
        AUTO_FREE_ITEMS struct vec inside = {0};

        if (list_is_braces(word)) {
            if (list_open_braces(word, &inside, &unused) < 0 || gather_suggest(definitions, &inside, why))
                return true;
        } else if (list_is_glob(word) || (definition && definition->faulty)) {
            return true;
        } else if (!definition &&
                   imported_word_lookup(definitions->catalog, word, &event, &unused) == -ENOENT) {
            word_suggest(definitions->catalog, word, why);
            return true;
        }
    }
    return false;
}

int gather_text(const struct definitions *definitions, const char *text, struct selection *selection,
                struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(text);
    AUTO_CLEAR struct vec words = {0};
    int error = list_split(copy, &words, why);

    if (error < 0)
        return error;
    error = gather_words(definitions, &words, selection, why);
    if (error == -ENOENT)
        gather_suggest(definitions, &words, why);
    return error == -ENOENT ? -EINVAL : error;
}
