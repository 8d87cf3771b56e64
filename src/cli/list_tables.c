/* The parts of list that come from the imported tables. */
#include "cli/list.h"

#include "cli/events.h"

static bool is_in_group(const struct perf_metric *metric, const char *word)
{
    AUTO_FREE_ITEMS struct vec groups = {0};

    perf_metric_list_groups(metric, &groups);
    vec_for_each (const char, group, &groups)
        if (list_matches(word, group, ""))
            return true;
    return false;
}

void list_open_tables(struct listing *listing)
{
    struct plan *plan = &listing->plan;
    struct reason why;
    const int error = source_find("papi.machine.model")
                          ? plan_open(plan, SCOPE_SYSTEM, (struct window){0, INFINITY}, &why)
                          : -ENOENT;

    listing->has_tables = error == 0;
    if (error < 0 && error != -ENOENT)
        output_line(stderr, "pcp papi: %s", why.text);
    vec_for_each (const struct perf_metric, metric,
                  error == 0 ? &plan->machine.library.metrics : &(struct vec){0})
        if (list_matches(listing->word, metric->name, metric->row->description) ||
            is_in_group(metric, listing->word))
            plan_add_metric(plan, metric, false);
}

struct metric_group {
    char *name; /* first, for the tree */
    struct vec members;
};

void list_metric_groups(struct listing *listing)
{
    AUTO_FREE_ITEMS struct vec groups = {0};
    void *by_name = NULL;

    vec_for_each (const struct wanted, wanted, &listing->plan.wanted) {
        AUTO_FREE_ITEMS struct vec names = {0};

        perf_metric_list_groups(wanted->question.metric, &names);
        vec_for_each (char, name, &names) {
            struct metric_group *group =
                tree_find(&by_name, &(struct metric_group){.name = name}, tree_by_name_in_any_case);

            if (wanted->refusal || !list_matches(listing->word, name, ""))
                continue;
            if (!group)
                group = tree_add(&by_name, ALLOC(struct metric_group, .name = alloc_text(name)),
                                 tree_by_name_in_any_case);
            vec_include(&group->members, wanted->name);
        }
    }
    tree_list(by_name, &groups);
    tree_clear(&by_name);
    vec_for_each (struct metric_group, group, &groups) {
        AUTO_FREE char *members = text_join(&group->members, ",");

        list_print(listing, group->name, members);
        vec_clear(&group->members);
        free(group->name);
    }
}

/* A metric that the word names in full also shows what to put into papi.conf for it. */
static void print_metric(struct listing *listing, const struct wanted *wanted, bool is_named)
{
    const struct perf_row *row = wanted->question.metric->row;
    AUTO_FREE char *text = alloc_text(row->description);
    AUTO_FREE_ITEMS struct vec events = {0};
    const char *unit;

    perf_row_scale(row, &unit);
    if (*unit)
        alloc_append(&text, "%s[%s]", *text ? " " : "", unit);
    vec_for_each (const struct input, input, &wanted->inputs)
        events_include(&events, input->event);

    AUTO_FREE char *list = text_join(&events, ",");
    list_print(listing, wanted->name, text);
    if (listing->entries)
        json_object_update_new(json_array_get(listing->entries, json_array_size(listing->entries) - 1),
                               json_pack("{so so so}", "unit", json_from_text(unit), "formula",
                                         json_from_text(row->text), "events", json_from_texts(&events)));
    else if (is_named) {
        output_line(stdout, "    formula: %s", row->text);
        output_line(stdout, "    events: %s", list);
    }
}

void list_metrics(struct listing *listing)
{
    vec_for_each (const struct wanted, wanted, &listing->plan.wanted) {
        const struct perf_metric *metric = wanted->question.metric;
        const bool is_named = listing->word && strcasecmp(listing->word, metric->name) == 0;

        if (!wanted->refusal)
            print_metric(listing, wanted, is_named);
        else if (is_named)
            reason_set(&listing->refusal, 0, "%s has no value here: %s", wanted->name, wanted->refusal);
    }
}

/* There are thousands, so only a word shows any. */
void list_imported_events(struct listing *listing)
{
    void *seen = NULL;

    vec_for_each (const struct perf_row, row, &listing->plan.machine.library.rows) {
        if (!listing->word || !listing->has_tables || row->is_metric ||
            !list_matches(listing->word, row->name, row->description))
            continue;
        if (tree_add(&seen, row->name, tree_by_text) == row->name)
            list_print(listing, row->name, row->description);
    }
    tree_clear(&seen);
}
