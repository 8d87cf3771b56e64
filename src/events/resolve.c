/* Settles, once at start, what each definition stands for on this host. */
#include "events/definitions.h"

#include "events/gather.h"
#include "events/list.h"

/* No more problems than this are reported. */
enum {
    SUGGESTION_LIMIT = 100
};

/* Each ratio's two events are neighbours, so that they stay in one group when a list does not fit the PMU. */
static const struct built_in_group {
    const char *name;
    const char *text;
} built_in_groups[] = {
    {"ipc", "TOT_INS TOT_CYC | perf::INSTRUCTIONS perf::CYCLES"},
    {"cache", "L1_DCA L1_DCM perf::CACHE-REFERENCES perf::CACHE-MISSES | L1_DCA L1_DCM"
              "| perf::CACHE-REFERENCES perf::CACHE-MISSES"},
    {"branch",
     "BR_INS BR_MSP | perf::BRANCH-INSTRUCTIONS perf::BRANCH-MISSES | BR_MSP | perf::BRANCH-MISSES"},
    {"tlb", "TLB_DM TLB_IM perf::DTLB-LOADS perf::DTLB-LOAD-MISSES | TLB_DM TLB_IM"
            "| perf::DTLB-LOADS perf::DTLB-LOAD-MISSES perf::ITLB-LOAD-MISSES"
            "| perf::DTLB-LOAD-MISSES perf::ITLB-LOAD-MISSES | TLB_DM | perf::DTLB-LOAD-MISSES"},
    /* The kernel has no generic event for floating point. */
    {"flops", "FP_OPS | SP_OPS DP_OPS | FP_INS"},
    {"stalls", "TOT_CYC RES_STL STL_ICY | TOT_CYC RES_STL"
               "| perf::CYCLES perf::STALLED-CYCLES-FRONTEND perf::STALLED-CYCLES-BACKEND"
               "| perf::CYCLES perf::STALLED-CYCLES-FRONTEND"},
    {"os", "perf::PAGE-FAULTS perf::MAJOR-FAULTS perf::CONTEXT-SWITCHES perf::CPU-MIGRATIONS"},
    {0},
};

struct alternative {
    struct vec words;
    bool instant;
};

/* The pieces of a definition's text. */
struct parse {
    char *text;
    struct vec alternatives;
};

static void resolve(struct definitions *definitions, struct definition *definition, struct reason *why);

static int parse_alternative(char *text, struct alternative *alternative, struct reason *why)
{
    text += strspn(text, " \t");
    alternative->instant = *text == '!';

    int error = list_split(alternative->instant ? text + 1 : text, &alternative->words, why);
    if (error == 0 && alternative->words.count == 0)
        error = reason_set(why, -EINVAL, "an alternative is empty; write EVENT... | EVENT...");
    for (size_t i = 0; i < alternative->words.count && error == 0; i++)
        error = list_check_word(alternative->words.items[i], why);
    return error;
}

/* Goes through every alternative, so that a definition is broken, or is an alias, on all hosts alike. */
static int follow_references(struct definitions *definitions, struct definition *definition,
                             const struct vec *words, struct reason *why)
{
    enum mode mode;

    definition->is_alias = definition->is_alias && words->count == 1;
    vec_for_each (const char, word, words) {
        struct definition *other = definitions_find(definitions, word, &mode);
        AUTO_FREE_ITEMS struct vec inside = {0};

        if (list_is_braces(word) || list_is_glob(word))
            definition->is_alias = false;
        if (list_is_braces(word) && list_open_braces(word, &inside, why) == 0 &&
            follow_references(definitions, definition, &inside, why) < 0)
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
        definition->is_alias = definition->is_alias && other->is_alias;
    }
    return 0;
}

static int parse_definition(struct definitions *definitions, struct definition *definition,
                            struct parse *parse, struct reason *why)
{
    bool instant = false;
    int error = 0;

    parse->text = alloc_text(definition->text);
    definition->is_alias = definition->line > 0;
    for (char *rest = parse->text, *text; error == 0 && (text = strsep(&rest, "|"));) {
        struct alternative *alternative = alloc_array(1, sizeof(*alternative));

        vec_append(&parse->alternatives, alternative);
        error = parse_alternative(text, alternative, why);
        if (error == 0)
            error = follow_references(definitions, definition, &alternative->words, why);
        instant = instant || alternative->instant;
    }
    if (error == 0 && instant && !definition->is_alias)
        return reason_set(why, -EINVAL, "%s is a group, and ! marks the one event of an alias",
                          definition->name);
    if (error == 0 && definition->line > 0 && !catalog_is_free(definitions->catalog, definition->name))
        return reason_set(why, -EINVAL, "%s is the name of an event or a folder of events; choose another",
                          reason_quote(definition->name).text);
    return error;
}

static int try_alternative(struct definitions *definitions, struct definition *definition,
                           const struct alternative *alternative, struct reason *why)
{
    int error = gather_words(definitions, &alternative->words, &definition->selection, why);

    if (error == 0 && definition->selection.events.count > LIST_LIMIT)
        error = reason_set(why, -EINVAL, "it has %zu events, and the limit is %d",
                           definition->selection.events.count, LIST_LIMIT);
    vec_for_each (const struct event, event, &definition->selection.events) {
        if (error == 0 && alternative->instant && event->origin != ORIGIN_COMPONENT)
            error = reason_set(why, -EINVAL, "%s is a count; ! is for the events of PAPI's other components",
                               event->name);
        if (error == 0)
            error = catalog_keep(definitions->catalog, event, CATALOG_CONTROLLER_LIMIT, why);
    }
    if (error < 0)
        selection_clear(&definition->selection);
    return error;
}

/* Another CPU's event is unknown here too, so unknown names are a fault only if no alternative is known. */
static const struct alternative *choose(struct definitions *definitions, struct definition *definition,
                                        const struct parse *parse, struct reason *why)
{
    const struct alternative *refused = NULL;

    definition->faulty = true;
    vec_for_each (const struct alternative, alternative, &parse->alternatives) {
        const int error = try_alternative(definitions, definition, alternative, why);
        const bool known = error == -EOPNOTSUPP || (error == -ENOENT && strstr(why->text, ":::"));

        if (error == 0 || error == -EINVAL || !refused || (known && definition->faulty)) {
            refused = alternative;
            free(definition->refusal);
            definition->refusal = error == 0 ? NULL : alloc_text(why->text);
            definition->faulty = error < 0 && !known;
        }
        if (error == 0 || error == -EINVAL)
            return error == 0 ? alternative : NULL;
    }
    if (refused && definition->faulty && definitions->typos++ < SUGGESTION_LIMIT) {
        reason_set(why, 0, "%s", definition->refusal);
        gather_suggest(definitions, &refused->words, why);
        free(definition->refusal);
        definition->refusal = alloc_text(why->text);
    }
    return NULL;
}

static struct event *new_alias(const struct definition *definition, const struct alternative *winner)
{
    if (!winner) {
        struct event *alias = event_new(definition->name, "An alias from the config");

        alias->refusal = alloc_text(definition->refusal);
        return alias;
    }

    const struct event *target = definition->selection.events.items[0];
    struct event *alias = event_copy(target, definition->name);

    if (winner->instant) {
        alias->instant = true;
        alias->unit = alias->unit == UNIT_COUNT ? UNIT_OTHER : alias->unit;
    }
    alloc_append(&alias->notes, "The config defines %s, and on this host it is %s.\n", definition->name,
                 target->name);
    return alias;
}

static void resolve(struct definitions *definitions, struct definition *definition, struct reason *why)
{
    struct parse parse = {0};

    if (definition->stage != DEFINITION_NEW)
        return;
    definition->stage = DEFINITION_RESOLVING;
    if (parse_definition(definitions, definition, &parse, why) < 0) {
        definition->refusal = alloc_text(why->text);
        definition->broken = definition->faulty = true;
    } else {
        const struct alternative *winner = choose(definitions, definition, &parse, why);

        if (definition->is_alias)
            catalog_add_alias(definitions->catalog, new_alias(definition, winner));
    }
    definition->stage = DEFINITION_RESOLVED;

    vec_for_each (struct alternative, alternative, &parse.alternatives)
        vec_clear(&alternative->words);
    vec_free_items(&parse.alternatives);
    free(parse.text);
}

static void define_all(struct definitions *definitions)
{
    struct definition *all = definitions_insert(definitions, "all", "", 0);
    const struct event *example = catalog_find(definitions->catalog, "TOT_INS");
    struct reason why = {"PAPI has no presets"};

    all->stage = DEFINITION_RESOLVED;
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
            definitions_insert(definitions, group->name, group->text, 0);
    define_all(definitions);
    vec_for_each (struct definition, definition, &definitions->all)
        resolve(definitions, definition, &why);
}
