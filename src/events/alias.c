#include "events/alias.h"

#include "events/gather.h"
#include "events/name.h"
#include "events/portable.h"
#include "events/sum.h"

const struct event *alias_find_replaced(const struct catalog *catalog, const struct definition *definition)
{
    const struct event *event = catalog_find(catalog, definition->name);

    return event && portable_is_replaceable(event) ? event : NULL;
}

static void note_meaning(struct event *alias, const char *meaning)
{
    alloc_append(&alias->notes, "The config defines %s, and on this host it is %s.\n", alias->name, meaning);
}

struct event *alias_of_event(const struct definition *definition, const struct event *target, bool instant)
{
    struct event *alias = event_copy(target, definition->name);

    alias->table_hash = 0;
    if (instant) {
        alias->instant = true;
        alias->unit = alias->unit == UNIT_COUNT ? UNIT_OTHER : alias->unit;
    }
    note_meaning(alias, target->name);
    return alias;
}

static int look_up(const struct definitions *definitions, struct addend *addend, struct reason *why)
{
    const int error = gather_one(definitions, addend->word, &addend->event, why);

    if (error < 0 || addend->event->refusal)
        return error;
    return catalog_keep(definitions->catalog, addend->event, CATALOG_CONTROLLER_LIMIT, why);
}

int alias_of_sum(const struct definitions *definitions, struct definition *definition,
                 const struct vec *addends, struct event **alias, struct reason *why)
{
    const struct event *replaced = alias_find_replaced(definitions->catalog, definition);
    struct event *sum = NULL;
    int error = 0;

    for (size_t i = 0; i < addends->count && error == 0; i++)
        error = look_up(definitions, addends->items[i], why);
    if (error == 0)
        error = sum_make(addends, definition->name, &sum, why);
    if (!sum)
        return error;

    error = replaced ? portable_adapt(sum, replaced, why) : 0;
    if (error < 0) {
        event_free(sum);
        return error;
    }
    definition->formula = sum_describe(addends);
    note_meaning(sum, definition->formula);
    *alias = sum;
    return 0;
}

void alias_list_modes(const struct catalog *catalog, const char *name, struct vec *events)
{
    for (const char *letter = "uk"; *letter; letter++) {
        AUTO_FREE char *in_mode = alloc_format("%s" NAME_MASK_JOINT "%c", name, *letter);

        if (catalog_find(catalog, in_mode))
            vec_append(events, catalog_find(catalog, in_mode));
    }
}

void alias_retire_modes(struct catalog *catalog, const char *name, struct vec *retired)
{
    AUTO_CLEAR struct vec events = {0};

    alias_list_modes(catalog, name, &events);
    vec_for_each (const struct event, event, &events) {
        catalog_keep(catalog, event, SIZE_MAX, &(struct reason){""});
        catalog_retire(catalog, event);
        vec_append(retired, event);
    }
}

static void swap_texts(char **a, char **b)
{
    char *text = *a;

    *a = *b;
    *b = text;
}

/* At a reload. Returns whether the alias of that name had the same meaning, and is back. */
static bool restore_former(const struct definitions *definitions, struct event *alias)
{
    vec_for_each (struct event, former, definitions->former) {
        if (strcmp(former->name, alias->name) != 0 || !event_counts_alike(former, alias))
            continue;
        swap_texts(&former->notes, &alias->notes);
        swap_texts(&former->refusal, &alias->refusal);
        catalog_restore(definitions->catalog, former);
        return true;
    }
    alias_retire_modes(definitions->catalog, alias->name, definitions->former);
    return false;
}

void alias_add(const struct definitions *definitions, const struct definition *definition,
               struct event *alias)
{
    const struct event *replaced = alias_find_replaced(definitions->catalog, definition);

    if (!alias) {
        alias = event_new(definition->name, "An alias from the config");
        alias->refusal = alloc_text(definition->refusal);
    }
    alias->is_alias = !replaced || replaced->preset < 0;
    alias->is_replacement = replaced != NULL;
    /* A reload that would change a portable counter has been refused. */
    if (definitions->former && (replaced || restore_former(definitions, alias)))
        event_free(alias);
    else if (replaced)
        catalog_replace(definitions->catalog, replaced, alias);
    else
        catalog_add_alias(definitions->catalog, alias);
}
