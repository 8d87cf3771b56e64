/* Settles what each definition stands for on this host. */
#include "events/definitions.h"

#include "events/alias.h"
#include "events/alternatives.h"
#include "events/gather.h"
#include "events/groups.h"
#include "events/list.h"

/* No more problems than this are reported. */
enum {
    SUGGESTION_LIMIT = 100
};

static void resolve(struct definitions *definitions, struct definition *definition, struct reason *why);

/* Goes through every alternative, so that a definition is broken, or is an alias, on all hosts alike. */
static int follow_references(struct definitions *definitions, struct definition *definition,
                             const struct vec *words, bool is_sum, struct reason *why)
{
    enum mode mode;

    definition->is_alias = definition->is_alias && (words->count == 1 || is_sum);
    vec_for_each (const char, word, words) {
        struct definition *other = definitions_find(definitions, word, &mode);
        AUTO_FREE_ITEMS struct vec inside = {0};

        if (list_is_braces(word) || list_is_glob(word))
            definition->is_alias = false;
        if (list_is_braces(word) && list_open_braces(word, &inside, why) == 0 &&
            follow_references(definitions, definition, &inside, false, why) < 0)
            return -EINVAL;
        if (!other)
            continue;
        if (other->stage == DEFINITION_RESOLVING)
            return reason_set(why, -EINVAL, "%s refers to itself through %s", definition->name,
                              reason_quote(word).text);
        resolve(definitions, other, why);
        if (other->broken)
            return reason_set(why, -EINVAL, "%s has a fault on line %d: %s", reason_quote(word).text,
                              other->line, other->refusal);
        if (is_sum && !other->is_alias)
            return reason_set(why, -EINVAL, "%s is a group, and a sum takes single events", other->name);
        definition->is_alias = definition->is_alias && other->is_alias;
    }
    return 0;
}

static bool is_built_in_group(const char *name)
{
    for (const struct built_in_group *group = built_in_groups; group->name; group++)
        if (strcmp(group->name, name) == 0)
            return true;
    return false;
}

/* Some of libpfm4's tables have an event TOPDOWN, which counts only with a unit mask. */
static bool may_have_name(const struct definitions *definitions, const struct definition *definition)
{
    return catalog_is_free(definitions->catalog, definition->name) ||
           alias_find_replaced(definitions->catalog, definition) ||
           (!definition->is_alias && is_built_in_group(definition->name));
}

static int parse_definition(struct definitions *definitions, struct definition *definition,
                            struct alternatives *alternatives, struct reason *why)
{
    int error = alternatives_parse(alternatives, definition->text, false, why);
    bool instant = false;
    bool has_sum = false;

    definition->is_alias = definition->line > 0;
    for (size_t i = 0; i < alternatives->all.count && error == 0; i++) {
        const struct alternative *alternative = alternatives->all.items[i];

        error = follow_references(definitions, definition, &alternative->words,
                                  alternative->addends.count > 0, why);
        instant = instant || alternative->instant;
        has_sum = has_sum || alternative->addends.count > 0;
    }
    if (error < 0)
        return error;
    if (instant && !definition->is_alias)
        return reason_set(why, -EINVAL, "%s is a group, and ! marks the one event of an alias",
                          definition->name);
    if (has_sum && !definition->is_alias)
        return reason_set(
            why, -EINVAL,
            "%s is a sum in one alternative and a group in another; give the sum a name of its own",
            definition->name);
    if (!may_have_name(definitions, definition))
        return reason_set(why, -EINVAL, "%s is the name of an event or a folder of events; choose another",
                          reason_quote(definition->name).text);
    return 0;
}

/* The caller clears the selection after an error. */
static int try_list(struct definitions *definitions, const struct alternative *alternative,
                    struct selection *selection, struct reason *why)
{
    int error = gather_words(definitions, &alternative->words, selection, why);

    if (error < 0)
        return error;
    if (selection->events.count > LIST_LIMIT)
        return reason_set(why, -EINVAL, "it has %zu events, and the limit is %d", selection->events.count,
                          LIST_LIMIT);
    vec_for_each (const struct event, event, &selection->events) {
        if (alternative->instant && event->origin != ORIGIN_COMPONENT)
            return reason_set(why, -EINVAL, "%s is a count; ! is for the events of PAPI's other components",
                              event->name);
        error = catalog_keep(definitions->catalog, event, CATALOG_CONTROLLER_LIMIT, why);
        if (error < 0)
            return error;
    }
    return 0;
}

/* Sets *alias if the definition is one and the alternative counts. */
static int try_alternative(struct definitions *definitions, struct definition *definition,
                           const struct alternative *alternative, struct event **alias, struct reason *why)
{
    if (alternative->addends.count > 0)
        return alias_of_sum(definitions, definition, &alternative->addends, alias, why);

    const int error = try_list(definitions, alternative, &definition->selection, why);
    if (error < 0)
        selection_clear(&definition->selection);
    else if (definition->is_alias)
        *alias = alias_of_event(definition, definition->selection.events.items[0], alternative->instant);
    return error;
}

/*
 * Another CPU's event is unknown here too, so unknown names are a fault only if no alternative is known.
 * Returns the index of the alternative that wins.
 */
static size_t choose(struct definitions *definitions, struct definition *definition,
                     const struct alternatives *alternatives, struct event **alias, struct reason *why)
{
    const struct alternative *refused = NULL;

    definition->faulty = true;
    vec_for_each (const struct alternative, alternative, &alternatives->all) {
        const int error = try_alternative(definitions, definition, alternative, alias, why);
        const bool known = error == -EOPNOTSUPP || (error == -ENOENT && strstr(why->text, ":::"));

        if (error == 0 || error == -EINVAL || !refused || (known && definition->faulty)) {
            refused = alternative;
            free(definition->refusal);
            definition->refusal = error == 0 ? NULL : alloc_text(why->text);
            definition->faulty = error < 0 && !known;
        }
        if (error == 0 || error == -EINVAL)
            return error == 0 ? alternative_index : alternatives->all.count;
    }
    if (refused && definition->faulty && definitions->typos++ < SUGGESTION_LIMIT) {
        reason_set(why, 0, "%s", definition->refusal);
        gather_suggest(definitions, &refused->words, why);
        free(definition->refusal);
        definition->refusal = alloc_text(why->text);
    }
    return alternatives->all.count;
}

static void add_other_alternatives(struct definitions *definitions, struct definition *group,
                                   const struct alternatives *alternatives, size_t winner)
{
    for (size_t i = winner + 1; i < alternatives->all.count; i++) {
        AUTO_CLEAR_SELECTION struct selection other = {0};

        if (try_list(definitions, alternatives->all.items[i], &other, &(struct reason){""}) < 0)
            continue;
        vec_for_each (const struct event, event, &other.events)
            vec_include(&group->selection.events, event);
    }
}

static void resolve(struct definitions *definitions, struct definition *definition, struct reason *why)
{
    struct alternatives alternatives = {0};
    struct event *alias = NULL;

    if (definition->stage != DEFINITION_NEW)
        return;
    definition->stage = DEFINITION_RESOLVING;
    if (parse_definition(definitions, definition, &alternatives, why) < 0) {
        definition->refusal = alloc_text(why->text);
        definition->broken = definition->faulty = true;
    } else {
        const size_t winner = choose(definitions, definition, &alternatives, &alias, why);

        if (definition->is_alias)
            alias_add(definitions, definition, alias);
        else if (definition->takes_all)
            add_other_alternatives(definitions, definition, &alternatives, winner);
    }
    definition->stage = DEFINITION_RESOLVED;
    alternatives_clear(&alternatives);
}

static void define_all(struct definitions *definitions)
{
    struct definition *all = definitions_insert(definitions, "all", "", 0);
    const struct event *example = catalog_find(definitions->catalog, "TOT_INS");
    struct reason why = {"PAPI has no presets"};

    all->stage = DEFINITION_RESOLVED;
    /* A preset that the config replaces may no longer count. */
    vec_for_each (struct definition, definition, &definitions->all) {
        const struct event *replaced = alias_find_replaced(definitions->catalog, definition);

        if (replaced && replaced->preset >= 0)
            resolve(definitions, definition, &(struct reason){""});
    }
    vec_for_each (const struct event, event, &definitions->catalog->events)
        if (event->preset >= 0 && !event->refusal)
            vec_append(&all->selection.events, event);
    if (all->selection.events.count > 0)
        return;
    if (example)
        event_check(example, &why);
    all->refusal = alloc_text(why.text);
}

void resolve_definitions(struct definitions *definitions, struct catalog *catalog)
{
    struct reason why;
    enum mode mode;

    definitions->catalog = catalog;
    for (const struct built_in_group *group = built_in_groups; group->name; group++)
        if (!definitions_find(definitions, group->name, &mode))
            definitions_insert(definitions, group->name, group->text, 0)->takes_all = group->takes_all;
    define_all(definitions);
    vec_for_each (struct definition, definition, &definitions->all)
        resolve(definitions, definition, &why);
}
