#include "events/lookup.h"

#include "events/components.h"
#include "events/mode.h"
#include "events/name.h"
#include "events/providers.h"

static const char spelling_characters[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.:=-";

struct lookup {
    struct catalog *catalog;
    int error;            /* for when there is no event */
    struct reason detail; /* empty, or what is wrong beyond being unknown */
};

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

    AUTO_FREE char *generic = alloc_format("perf.%s", name);
    return catalog_find(catalog, generic);
}

static struct event *make_tracepoint(struct lookup *lookup, const char *name)
{
    const bool in_full = text_after(name, "perf.") || text_after(name, "perf_");
    AUTO_FREE char *full_name = alloc_format("%s%s", in_full ? "" : "perf.", name);
    struct event *event;
    const int error = tracepoints_find(lookup->catalog->host, full_name, &event, &lookup->detail);

    /* Without its prefix, the name is as likely that of a misspelt event with a unit mask. */
    if (error == -EOPNOTSUPP && in_full)
        lookup->error = error;
    else if (error == -EOPNOTSUPP)
        reason_set(&lookup->detail, 0, "if a tracepoint is meant, %s", lookup->detail.text);
    return event;
}

static struct event *make_masked(struct lookup *lookup, const char *name, const char *joint)
{
    AUTO_FREE char *base_name = alloc_format("%.*s", (int)(joint - name), name);
    AUTO_FREE char *masks = alloc_text(joint + strlen(NAME_MASK_JOINT));
    const struct event *known = find_known(lookup->catalog, base_name);
    struct event *uncore = known ? NULL : natives_uncore(base_name);
    struct event *event = known || uncore ? natives_combine(known ? known : uncore, masks, &lookup->detail)
                                          : make_tracepoint(lookup, name);

    if (uncore)
        event_free(uncore);
    return event;
}

static const struct event *find_without_mode(struct lookup *lookup, const char *name)
{
    const struct event *known = find_known(lookup->catalog, name);

    if (known)
        return known;

    const char *joint = strstr(name, NAME_MASK_JOINT);
    const char *code = text_after(name, "perf_raw.");
    struct event *event = joint ? make_masked(lookup, name, joint) : natives_raw(code ? code : name);
    if (!event && !joint)
        event = natives_uncore(name);
    return event ? catalog_adopt(lookup->catalog, event) : NULL;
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
    return event && mode != MODE_ALL ? catalog_adopt(lookup->catalog, mode_restrict(event, mode)) : event;
}

const struct event *lookup_metric(struct catalog *catalog, const char *name)
{
    const struct event *event = catalog_find(catalog, name);

    if (!event && strlen(name) <= NAME_BYTE_LIMIT) {
        struct lookup lookup = {.catalog = catalog};
        AUTO_FREE char *scratch = alloc_text(name);

        event = find(&lookup, scratch);
    }
    return event && (event->is_alias ? strcasecmp : strcmp)(event->name, name) == 0 ? event : NULL;
}

int lookup_check_syntax(const char *word, struct reason *why)
{
    static const char *const sampling[] = {":period", ":freq", ":precise"};
    const size_t length = strlen(word);
    const size_t plain = strspn(word, spelling_characters);

    if (length > NAME_BYTE_LIMIT)
        return reason_set(why, -EINVAL, "%s is %zu bytes long, and an event name has at most %d",
                          reason_quote(word).text, length, NAME_BYTE_LIMIT);
    if (*word == '!')
        return reason_set(why, -EINVAL,
                          "%s has a !, which only starts an alternative of an alias in [events]",
                          reason_quote(word).text);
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
    static const char *const prefixes[] = {"papi.system.", "papi.percpu.", "papi.process.", "papi.cgroup."};

    for (size_t i = 0; i < sizeof(prefixes) / sizeof(*prefixes); i++)
        if (text_after(word, prefixes[i]))
            word += strlen(prefixes[i]);

    AUTO_FREE char *spelling = alloc_text(word);
    for (char *dot = spelling; (dot = strchr(dot, '.'));)
        *dot = '-';
    return name_from_spelling(spelling);
}

void lookup_suggest(const struct catalog *catalog, const char *word, struct reason *why)
{
    AUTO_FREE char *name = name_from_word(word);
    const struct event *nearest = catalog_nearest(catalog, name);

    if (nearest)
        reason_set(why, 0, "%s; the nearest name is %s", why->text, nearest->name);
    else
        reason_set(why, 0, "%s; pminfo papi.system lists the events", why->text);
}

static const struct event *find_in_component(const struct lookup *lookup, const char *word)
{
    vec_for_each (const struct event, event, &lookup->catalog->events)
        if (!event->is_alias && strcasecmp(event->spelling, word) == 0)
            return event;
    return NULL;
}

/* For a word that starts as a component's events do. */
static void blame_component(struct lookup *lookup, const char *word)
{
    AUTO_FREE char *name = alloc_format("%.*s", (int)strcspn(word, ":."), word);
    const int component = components_find(name);

    if (component >= 0 && components_trouble(component))
        lookup->error = reason_set(&lookup->detail, -EOPNOTSUPP, "PAPI's %s component is off (%s)",
                                   components_name(component), components_trouble(component));
    else if (component < 0 && strstr(word, ":::"))
        reason_set(&lookup->detail, 0, "this PAPI was built without a component %s", reason_quote(name).text);
}

int lookup_word(struct catalog *catalog, const char *word, const struct event **found, struct reason *why)
{
    struct lookup lookup = {.catalog = catalog, .error = -ENOENT};
    AUTO_FREE char *name = name_from_word(word);

    *found = strstr(word, ":::") ? find_in_component(&lookup, word) : find(&lookup, name);
    if (*found)
        return 0;

    blame_component(&lookup, word);
    return reason_set(why, lookup.error, "%s %s%s%s", reason_quote(word).text,
                      lookup.error == -ENOENT ? "is not an event" : "cannot be counted here",
                      *lookup.detail.text ? ": " : "", lookup.detail.text);
}
