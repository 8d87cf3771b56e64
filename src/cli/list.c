#include "cli/list.h"

#include "cli/events.h"
#include "cli/verbs.h"

/* An alias is listed with the events. */
static void list_groups(struct listing *listing)
{
    const struct metric *metric = source_need("papi.available.groups");
    const struct metric *size = source_need("papi.available.group_size");
    AUTO_CLEAR struct vec metrics = {0};
    AUTO_FREE_ITEMS struct vec groups = {0};

    vec_append(&metrics, metric);
    vec_append(&metrics, size);

    AUTO_FREE_RESULT pmResult *result = source_fetch(&metrics);
    source_instances(metric, &groups);
    vec_for_each (const struct instance, group, &groups) {
        AUTO_FREE char *text = result_text(result, metric, group->id);

        if (!text || source_find("papi.system.%s", group->name))
            continue;
        if (result_number(result, size, group->id) > 0 && list_matches(listing->word, group->name, ""))
            list_print(listing, group->name, text);
        else if (listing->word && strcasecmp(listing->word, group->name) == 0)
            reason_set(&listing->refusal, 0, "nothing of %s counts here: %s", group->name, text);
    }
}

static char *summary_of(const char *name)
{
    const struct metric *metric = source_find("papi.system.%s", name);

    return metric ? source_summary(metric) : NULL;
}

/* A word that is another name of an event stands for that event. */
static char *summary_of_synonym(const char *word)
{
    AUTO_FREE char *simple_word = events_simplify(word);
    AUTO_FREE_ITEMS struct vec names = {0};

    source_list_below("papi.system", &names);
    vec_for_each (const char, name, &names) {
        AUTO_FREE char *label = events_label(name);
        AUTO_FREE char *simple_label = events_simplify(label);

        if (strcmp(simple_word, simple_label) == 0 || strcasecmp(word, name) == 0)
            return summary_of(name);
    }
    return NULL;
}

static void list_events(struct listing *listing)
{
    AUTO_FREE char *of_synonym = listing->word ? summary_of_synonym(listing->word) : NULL;
    AUTO_FREE_ITEMS struct vec names = {0};

    source_list_selection("papi.system", SCOPE_DISTINCT, &names);
    vec_sort(&names, text_compare_items);
    vec_for_each (const char, name, &names) {
        AUTO_FREE char *summary = summary_of(name);

        if (summary &&
            (list_matches(listing->word, name, summary) || (of_synonym && strcmp(summary, of_synonym) == 0)))
            list_print(listing, name, summary);
    }

    /* An event that is not listed still has a name, and its help says why if it cannot count. */
    AUTO_FREE char *summary = listing->word && listing->count == 0 ? summary_of(listing->word) : NULL;
    if (summary && source_label(source_find("papi.system.%s", listing->word), LABEL_UNSUPPORTED) > 0)
        reason_set(&listing->refusal, 0, "%s", summary);
    else if (summary)
        list_print(listing, listing->word, summary);
}

static void list_part(struct listing *listing, const char *title, json_t *json, const char *key,
                      void (*list)(struct listing *listing))
{
    listing->title = title;
    if (json)
        json_object_set_new(json, key, listing->entries = json_array());
    list(listing);
}

int verb_list(const struct command *command)
{
    json_t *json = command->json ? json_object() : NULL;
    struct listing listing = {.word = command->words.count > 0 ? command->words.items[0] : NULL};

    list_part(&listing, "Groups", json, "groups", list_groups);
    list_part(&listing, "Events", json, "events", list_events);
    list_open_tables(&listing);
    list_part(&listing, "Events of the imported tables", json, "imported_events", list_imported_events);
    list_part(&listing, "Groups of metrics, for -M", json, "metric_groups", list_metric_groups);
    list_part(&listing, "Metrics, for -M", json, "metrics", list_metrics);
    plan_close(&listing.plan);
    if (json)
        json_print(json, stdout);

    if (listing.count == 0 && *listing.refusal.text)
        output_fail("%s", listing.refusal.text);
    if (listing.count == 0 && listing.word)
        output_fail("nothing that counts here matches %s; tracepoints are not listed, but can be enabled%s",
                    reason_quote(listing.word).text,
                    listing.has_tables ? "" : "; pcp papi import adds perf's events and metrics");
    return EXIT_SUCCESS;
}
