#include "events/redefine.h"

#include "events/alias.h"

static size_t count_of_config(const struct definitions *definitions)
{
    size_t count = 0;

    vec_for_each (const struct definition, definition, &definitions->all)
        count += definition->line > 0;
    return count;
}

bool redefine_is_same(const struct definitions *resolved, const struct definitions *parsed)
{
    vec_for_each (const struct definition, definition, &parsed->all) {
        const struct definition *other = definitions_by_name(resolved, definition->name);

        if (!other || other->line == 0 || strcmp(other->text, definition->text) != 0)
            return false;
    }
    return count_of_config(resolved) == parsed->all.count;
}

/* Open counters point into a portable counter's event, so it cannot be changed in place. */
static int check_replaced(const struct definitions *definitions, const struct catalog *other,
                          struct reason *why)
{
    vec_for_each (const struct definition, definition, &definitions->all) {
        const struct event *replaced = alias_find_replaced(definitions->catalog, definition);

        if (replaced && !event_counts_alike(replaced, catalog_find(other, definition->name)))
            return reason_set(why, -EOPNOTSUPP, "a new meaning for the portable counter %s", replaced->name);
    }
    return 0;
}

int redefine_check(const struct definitions *present, const struct definitions *trial, struct reason *why)
{
    const int error = check_replaced(present, trial->catalog, why);

    return error < 0 ? error : check_replaced(trial, present->catalog, why);
}

static bool is_retired(void *event, UNUSED void *context)
{
    return ((const struct event *)event)->is_retired;
}

void redefine_apply(struct definitions *parsed, struct catalog *catalog,
                    bool (*is_used)(const struct event *event, void *context), void *context,
                    struct vec *retired)
{
    vec_for_each (const struct event, event, &catalog->events) {
        if (event->is_alias && !event->is_replacement && !event->is_retired) {
            catalog_retire(catalog, event);
            vec_append(retired, event);
        }
    }
    parsed->former = retired;
    resolve_definitions(parsed, catalog);
    parsed->former = NULL;

    vec_for_each (const struct event, alias, retired) {
        AUTO_CLEAR struct vec forms = {0};
        bool stays = false;

        if (!alias->is_alias || !alias->is_retired || catalog_find(catalog, alias->name))
            continue;
        alias_list_modes(catalog, alias->name, &forms);
        vec_append(&forms, alias);
        vec_for_each (const struct event, form, &forms)
            stays = stays || is_used(form, context);
        if (stays && !definitions_by_name(parsed, alias->name))
            catalog_restore(catalog, alias);
        else
            alias_retire_modes(catalog, alias->name, retired);
    }
    vec_filter(retired, is_retired, NULL);
}
