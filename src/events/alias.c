#include "events/alias.h"

#include "events/gather.h"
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

void alias_add(struct catalog *catalog, const struct definition *definition, struct event *alias)
{
    const struct event *replaced = alias_find_replaced(catalog, definition);

    if (!alias) {
        alias = event_new(definition->name, "An alias from the config");
        alias->refusal = alloc_text(definition->refusal);
    }
    alias->is_alias = !replaced || replaced->preset < 0;
    if (replaced)
        catalog_replace(catalog, replaced, alias);
    else
        catalog_add_alias(catalog, alias);
}
