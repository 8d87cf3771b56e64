#include "catalog/lookup.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "catalog/mode.h"
#include "catalog/name.h"
#include "catalog/natives.h"

static const char spelling_characters[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.:=-";

struct lookup {
    struct catalog *catalog;
    size_t extra_limit;
    struct reason detail; /* empty, or what is wrong beyond being unknown */
};

static const struct event *adopt(struct lookup *lookup, struct event *event)
{
    if (!event)
        return NULL;
    if (catalog_extra_count(lookup->catalog) < lookup->extra_limit ||
        catalog_find(lookup->catalog, event->name))
        return catalog_adopt(lookup->catalog, event);

    event_free(event);
    reason_set(&lookup->detail, -EINVAL,
               "the agent has met its limit of %zu modified and raw events; restart it", lookup->extra_limit);
    return NULL;
}

/* PAPI lets the prefix of a PMU be left out, or be given where its own spelling has none. */
static const struct event *find_known(const struct catalog *catalog, const char *name)
{
    const struct event *event = catalog_find(catalog, name);

    if (event)
        return event;

    const char *pmu = natives_default_pmu();
    const char *rest = pmu ? text_after(name, pmu) : NULL;
    if (rest && *rest == '.')
        return catalog_find(catalog, rest + 1);

    char *generic = alloc_format("perf.%s", name);
    event = catalog_find(catalog, generic);
    free(generic);
    return event;
}

static const struct event *find_without_mode(struct lookup *lookup, const char *name)
{
    const struct event *event = find_known(lookup->catalog, name);

    if (event)
        return event;

    char *base_name = alloc_text(name);
    char *joint = strstr(base_name, NAME_MASK_JOINT);
    if (joint) {
        *joint = '\0';

        const struct event *base = find_known(lookup->catalog, base_name);
        if (base)
            event = adopt(lookup, natives_combine(base, joint + strlen(NAME_MASK_JOINT), &lookup->detail));
    } else {
        const char *code = text_after(name, "perf_raw.");

        event = adopt(lookup, natives_raw(code ? code : name));
    }
    free(base_name);
    return event;
}

/* Cuts the mode off `name`. */
static const struct event *find(struct lookup *lookup, char *name)
{
    const enum mode mode = mode_take(name);

    if (!mode) {
        reason_set(&lookup->detail, -EINVAL, "it leaves out both user and kernel mode");
        return NULL;
    }

    const struct event *event = find_without_mode(lookup, name);
    return event && mode != MODE_ALL ? adopt(lookup, mode_restrict(event, mode)) : event;
}

const struct event *lookup_metric(struct catalog *catalog, const char *name)
{
    const struct event *event = catalog_find(catalog, name);

    if (!event && strlen(name) <= NAME_BYTE_LIMIT) {
        struct lookup lookup = {.catalog = catalog, .extra_limit = LOOKUP_METRIC_EXTRA_LIMIT};
        char *scratch = alloc_text(name);

        event = find(&lookup, scratch);
        free(scratch);
    }
    return event && strcmp(event->name, name) == 0 ? event : NULL;
}

static int check_syntax(const char *word, struct reason *why)
{
    static const char *const sampling[] = {":period", ":freq", ":precise"};
    const size_t length = strlen(word);
    const size_t plain = strspn(word, spelling_characters);

    if (length > NAME_BYTE_LIMIT)
        return reason_set(why, -EINVAL, "%s is %zu bytes long, and an event name has at most %d",
                          reason_quote(word).text, length, NAME_BYTE_LIMIT);
    if (plain < length)
        return reason_set(why, -EINVAL, "%s is not an event name: it has the character %s",
                          reason_quote(word).text, reason_quote((const char[]){word[plain], '\0'}).text);

    for (size_t i = 0; i < sizeof(sampling) / sizeof(*sampling); i++) {
        const char *found = strcasestr(word, sampling[i]);

        if (found && found[strlen(sampling[i])] == '=')
            return reason_set(why, -EINVAL, "%s asks for sampling, and the agent counts; leave out %s=",
                              reason_quote(word).text, sampling[i]);
    }
    return 0;
}

/* A name, a full metric name and PAPI's spelling all come out as the name. */
static char *name_from_word(const char *word)
{
    const char *rest;

    if ((rest = text_after(word, "papi.system.")) || (rest = text_after(word, "papi.percpu.")))
        word = rest;

    char *spelling = alloc_text(word);
    for (char *dot = spelling; (dot = strchr(dot, '.'));)
        *dot = '-';

    char *name = name_from_spelling(spelling);
    free(spelling);
    return name;
}

static int explain_unknown(const struct lookup *lookup, const char *word, const char *name,
                           struct reason *why)
{
    const struct event *nearest = catalog_nearest(lookup->catalog, name);

    reason_set(why, -EINVAL, "%s is not an event", reason_quote(word).text);
    if (*lookup->detail.text)
        reason_set(why, -EINVAL, "%s: %s", why->text, lookup->detail.text);
    if (nearest)
        return reason_set(why, -EINVAL, "%s; the nearest name is %s", why->text, nearest->name);
    return reason_set(why, -EINVAL, "%s; pminfo papi.system lists the events", why->text);
}

/* With no preset to count, "all" stands for TOT_INS, whose refusal tells why. */
static void include_all_presets(const struct catalog *catalog, struct list *events)
{
    const struct event *example = catalog_find(catalog, "TOT_INS");
    bool found = false;

    list_for_each (const struct event, event, catalog_events(catalog)) {
        if (event->preset >= 0 && !event->refusal) {
            list_include(events, event);
            found = true;
        }
    }
    if (!found && example)
        list_include(events, example);
}

static int include_word(struct catalog *catalog, const char *word, struct list *events, struct reason *why)
{
    struct lookup lookup = {.catalog = catalog, .extra_limit = LOOKUP_LIST_EXTRA_LIMIT};
    int error = check_syntax(word, why);

    if (error < 0)
        return error;
    if (strcasecmp(word, "all") == 0) {
        include_all_presets(catalog, events);
        return 0;
    }

    char *name = name_from_word(word);
    const struct event *event = find(&lookup, name);
    if (event)
        list_include(events, event);
    else
        error = explain_unknown(&lookup, word, name, why);
    free(name);
    return error;
}

int lookup_list(struct catalog *catalog, const char *text, struct list *events, struct reason *why)
{
    char *copy = alloc_text(text);
    struct list words = {0};
    int error = 0;

    text_split(copy, &words);
    if (words.count > LOOKUP_LIST_LIMIT)
        error = reason_set(why, -EINVAL, "the list has %zu names, and the limit is %d", words.count,
                           LOOKUP_LIST_LIMIT);
    for (size_t i = 0; i < words.count && error == 0; i++)
        error = include_word(catalog, words.items[i], events, why);
    list_clear(&words);
    free(copy);
    return error;
}
