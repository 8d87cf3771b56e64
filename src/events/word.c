#include "events/word.h"

#include <fnmatch.h>

#include "events/components.h"
#include "events/list.h"
#include "events/lookup.h"
#include "events/mode.h"
#include "events/name.h"
#include "events/providers.h"
#include "events/synonyms.h"
#include "events/sysfs.h"
#include "events/terms.h"
#include "util/scopes.h"

static const struct event *find_word(struct lookup *lookup, const char *word);

/* A name, a full metric name and PAPI's spelling all come out as the name. */
static char *name_from_word(const char *word)
{
    AUTO_FREE char *spelling = alloc_text(scope_after_prefix(word));

    for (char *dot = spelling; (dot = strchr(dot, '.'));)
        *dot = '-';
    return name_from_spelling(spelling);
}

static const struct event *find_as_papi(struct lookup *lookup, const char *word)
{
    AUTO_FREE char *name = name_from_word(word);

    return lookup_name(lookup, name);
}

/* perf takes its own names and the vendor's between the slashes too: cpu_core/cycles/. */
static const struct event *find_plain_in_pmu(struct catalog *catalog, const struct pmu_match *match,
                                             const char *word)
{
    const struct pmu *pmu = match->pmus.items[0];
    struct lookup lookup = {.catalog = catalog, .skips_tracepoints = true, .is_in_pmu = true};
    const struct event *event = strpbrk(word, ",=:/") ? NULL : find_word(&lookup, word);

    if (!event || event->origin != ORIGIN_CORE || event->is_alias || event->operand_count == 0)
        return NULL;
    if (encoding_is_software(&event->operands[0].encoding) || pmu->class != PMU_CORE)
        return pmu->type == event->operands[0].encoding.type ? event : NULL;
    if (match->pmus.count > 1 || !(host_kinds_of(catalog->host, host_online(catalog->host)) &
                                   ~host_kinds_for(catalog->host, pmu->type, false)))
        return event;

    const char *generic = text_after(event->name, "perf.");
    AUTO_FREE char *name = generic ? name_from_sysfs(match->name, generic) : NULL;
    return name ? lookup_name(&lookup, name) : NULL;
}

static const struct event *find_in_pmu(struct lookup *lookup, const struct pmu_match *match,
                                       const char *terms)
{
    AUTO_FREE char *name = name_from_sysfs(match->name, terms);
    const struct event *known = strpbrk(terms, ",=") ? NULL : catalog_find(lookup->catalog, name);
    struct event *made = known ? NULL : sysfs_make(match, terms, &lookup->detail);

    if (known || made)
        return known ? known : catalog_adopt(lookup->catalog, made);
    return find_plain_in_pmu(lookup->catalog, match, terms);
}

/* The PMU is what stands before `end`. perf lets a * stand for the number of a box. */
static const struct event *find_in_named_pmu(struct lookup *lookup, const char *word, const char *end,
                                             const char *terms)
{
    if (end > word && end[-1] == '*')
        end -= end - 1 > word && end[-2] == '_' ? 2 : 1;

    AUTO_FREE char *name = alloc_format("%.*s", (int)(end - word), word);
    struct pmu_match match = {0};
    const struct event *event = NULL;

    if (sysfs_match(lookup->catalog->host, name, &match))
        event = find_in_pmu(lookup, &match, terms);
    else if (strchr(end, '/'))
        reason_set(&lookup->detail, 0, "the kernel has no PMU %s; /sys/bus/event_source/devices lists them",
                   reason_quote(name).text);
    vec_clear(&match.pmus);
    return event;
}

static const struct event *find_with_slashes(struct lookup *lookup, const char *word)
{
    const char *opening = strchr(word, '/');
    const char *closing = list_closing_slash(word);
    AUTO_FREE char *terms = alloc_format("%.*s", (int)(closing - opening - 1), opening + 1);
    AUTO_FREE char *before = alloc_format("%.*s", (int)(opening - word), word);
    const struct event *event = find_in_named_pmu(lookup, word, opening, terms);

    /* As in cycles/period=1000/ */
    if (!event && terms_are_all_ignored(terms))
        event = find_word(&(struct lookup){.catalog = lookup->catalog}, before);
    return lookup_in_mode(lookup->catalog, event, mode_of_letters(closing + 1));
}

/* An event that sysfs names, without its PMU. The boxes of a family count as one, and so do kinds of core. */
static const struct event *find_without_pmu(struct lookup *lookup, const char *word)
{
    const struct event *found = NULL;
    const struct pmu *first = NULL;

    vec_for_each (const struct pmu, pmu, &host_pmus(lookup->catalog->host)->all) {
        AUTO_FREE char *name = name_from_sysfs(pmu->name, word);
        const struct event *event = catalog_find(lookup->catalog, name);

        if (!event)
            continue;
        if (first && strcmp(first->family, pmu->family) != 0) {
            reason_set(&lookup->detail, 0, "more than one PMU has it; write %s/%s/ or %s/%s/", first->family,
                       word, pmu->family, word);
            return NULL;
        }

        AUTO_FREE char *of_family = name_from_sysfs(pmu->family, word);
        found = !first && pmu->class == PMU_CORE ? event : catalog_find(lookup->catalog, of_family);
        first = first ? first : pmu;
    }
    return found;
}

/* Intel and perf put a dot before a unit mask. libpfm4 makes one unit mask or several of further parts. */
static const struct event *find_dotted(struct lookup *lookup, const char *word)
{
    AUTO_FREE char *spelling = alloc_text(word);
    const struct event *event = NULL;

    lookup->skips_tracepoints = true;
    for (const char *joint = ":_"; *joint && !event; joint++) {
        for (size_t i = 0, dots = 0; word[i]; i++)
            if (word[i] == '.')
                spelling[i] = (char)(dots++ == 0 ? ':' : *joint);
        event = find_as_papi(lookup, spelling);
    }
    return event;
}

/* Where libpfm4 has a table for each kind of core, a name that only one of them has needs no prefix. */
static const struct event *find_dotted_of_one_kind(struct lookup *lookup, const char *word)
{
    AUTO_CLEAR struct vec tables = {0};
    const struct event *found = NULL;

    natives_list_core_pmus(&tables);
    for (size_t i = 0; i < tables.count && tables.count > 1; i++) {
        AUTO_FREE char *in_full = alloc_format("%s::%s", (const char *)tables.items[i], word);
        const struct event *event = find_dotted(lookup, in_full);

        if (event && !event->refusal && found && !found->refusal) {
            reason_set(&lookup->detail, 0, "each kind of core has its own; write %s or %s", found->name,
                       event->name);
            return NULL;
        }
        found = event && (!found || found->refusal) ? event : found;
    }
    return found;
}

static const struct event *find_by_other_names(struct lookup *lookup, const char *word)
{
    AUTO_FREE char *synonym = synonyms_of_perf(word);
    const char *dynamic = text_after(word, "pmu.") ? word + strlen("pmu.") : word;
    const char *dot = strchr(dynamic, '.');

    if (synonym)
        return find_as_papi(lookup, synonym);
    if (!strchr(word, '.'))
        return strpbrk(word, ":=") ? NULL : find_without_pmu(lookup, word);

    /* pmdaperfevent's msr.tsc */
    const struct event *event =
        dot && !lookup->is_in_pmu ? find_in_named_pmu(lookup, dynamic, dot, dot + 1) : NULL;
    if (!event)
        event = find_dotted(lookup, word);
    return event ? event : find_dotted_of_one_kind(lookup, word);
}

/* What PAPI means by a word stands, unless that event cannot count by itself and sysfs has the name. */
static const struct event *find_word(struct lookup *lookup, const char *word)
{
    const struct event *known = find_as_papi(lookup, word);

    if (known && (known->is_alias || known->is_portable || (!known->refusal && !event_needs_leader(known))))
        return known;

    struct lookup second = {.catalog = lookup->catalog,
                            .skips_tracepoints = lookup->skips_tracepoints,
                            .is_in_pmu = lookup->is_in_pmu};
    AUTO_FREE char *body = alloc_text(scope_after_prefix(word));
    const enum mode mode = mode_take_letters(body);
    const struct event *other = mode ? lookup_in_mode(lookup->catalog, find_word(&second, body), mode)
                                     : find_by_other_names(&second, body);

    if (*second.detail.text && (mode || !*lookup->detail.text))
        lookup->detail = second.detail;
    return !known || (other && other->from_kernel && !other->refusal) ? other : known;
}

static const struct event *find_in_component(const struct catalog *catalog, const char *word)
{
    vec_for_each (const struct event, event, &catalog->events)
        if (!event->is_alias && !event->is_retired && strcasecmp(event->spelling, word) == 0)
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

static bool names_a_cpu(const char *word)
{
    return fnmatch("*[:/,]cpu=*", word, FNM_CASEFOLD) == 0;
}

int word_lookup(struct catalog *catalog, const char *word, const struct event **found, struct reason *why)
{
    struct lookup lookup = {.catalog = catalog, .error = -ENOENT};

    if (strchr(word, '/'))
        *found = find_with_slashes(&lookup, word);
    else
        *found = strstr(word, ":::") ? find_in_component(catalog, word) : find_word(&lookup, word);
    if (*found)
        return 0;

    blame_component(&lookup, word);
    if (names_a_cpu(word))
        reason_set(&lookup.detail, 0,
                   "the agent counts on every socket and CPU; leave out cpu=, and read papi.persocket or "
                   "papi.percpu");
    else if (synonyms_is_of_tool(word))
        reason_set(&lookup.detail, 0, "perf measures it itself, and the kernel has no such counter");
    return reason_set(why, lookup.error, "%s %s%s%s", reason_quote(word).text,
                      lookup.error == -ENOENT ? "is not an event" : "cannot be counted here",
                      *lookup.detail.text ? ": " : "", lookup.detail.text);
}

int word_match(struct catalog *catalog, const char *glob, size_t limit, struct vec *events,
               struct reason *why)
{
    AUTO_FREE char *body = alloc_text(text_after(glob, "perf::") ? glob + strlen("perf::") : glob);
    AUTO_CLEAR struct vec made = {0};
    const enum mode mode = mode_take_letters(body);
    const int error = tracepoints_match(catalog->host, body, limit, &made, why);

    vec_for_each (struct event, event, &made)
        vec_append(events, lookup_in_mode(catalog, catalog_adopt(catalog, event), mode ? mode : MODE_ALL));
    if (error == -E2BIG)
        return reason_set(why, -EINVAL, "%s takes the list past its limit of %d events",
                          reason_quote(glob).text, LIST_LIMIT);
    if (error < 0)
        return reason_set(why, error, "%s cannot be counted here: %s", reason_quote(glob).text, why->text);
    return made.count > 0 ? 0 : reason_set(why, -ENOENT, "%s matches no tracepoint", reason_quote(glob).text);
}

void word_suggest(const struct catalog *catalog, const char *word, struct reason *why)
{
    if (strchr(word, '/') || names_a_cpu(word) || synonyms_is_of_tool(word))
        return;

    AUTO_FREE char *name = name_from_word(word);
    const struct event *nearest = catalog_nearest(catalog, name);

    if (nearest)
        reason_set(why, 0, "%s; the nearest name is %s", why->text, nearest->name);
    else
        reason_set(why, 0, "%s; pminfo papi.system lists the events", why->text);
}
