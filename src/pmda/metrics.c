#include "pmda/metrics.h"

#include "events/imported.h"
#include "events/portable.h"
#include "pmda/ids.h"

enum {
    ITEM_BITS = 10,
    CLUSTER_BITS = 12,
    RECENT_COUNT = 2048,
    /* A preset's item is PAPI's index of it. */
    FIRST_PRESET_ID = FIRST_EVENT_CLUSTER >> SCOPE_BITS << ITEM_BITS,
};

/* No event has a colon in its name. The id file holds these. */
static const char *const id_prefixes[] = {
    "", "scopes:", "coverage.process:", "coverage.cgroup:", "coverage.system:"};
_Static_assert(COUNT_OF(id_prefixes) == ID_KIND_COUNT, "each kind of id needs a prefix");

struct recent {
    uint32_t id;
    enum id_kind kind;
    const struct event *event; /* or NULL */
};

struct metrics {
    struct catalog *catalog;
    unsigned int domain;
    struct ids *ids;
    uint64_t next_save_at; /* 0 unless the last save failed */
    bool has_warned;
    struct table presets;               /* by preset index */
    struct recent recent[RECENT_COUNT]; /* by the id's low bits; a fetch asks more than once */
};

/* Which of two colliding names gets the id. Config, PAPI's build and drivers must not move a CPU event's. */
static int compare_claims(const void *a, const void *b)
{
    const struct event *left = *(const struct event *const *)a;
    const struct event *right = *(const struct event *const *)b;

    if ((left->from_kernel && !left->is_alias) != (right->from_kernel && !right->is_alias))
        return left->from_kernel && !left->is_alias ? 1 : -1;
    if (left->is_alias != right->is_alias)
        return left->is_alias - right->is_alias;
    if (left->origin != right->origin)
        return COMPARE(left->origin, right->origin);
    return strcmp(left->name, right->name);
}

static char *name_id(const struct event *event, enum id_kind kind)
{
    return alloc_format("%s%s", id_prefixes[kind], event->name);
}

static void keep_id(struct metrics *metrics, const struct event *event, enum id_kind kind)
{
    AUTO_FREE char *name = name_id(event, kind);

    if ((kind != ID_OWN || event->preset < 0) && scopes_have(scopes_find(kind, 0), event))
        ids_keep(metrics->ids, name);
}

static void keep_ids(struct metrics *metrics, const struct vec *events, enum id_kind kind)
{
    vec_for_each (const struct event, event, events)
        if (event)
            keep_id(metrics, event, kind);
}

struct metrics *metrics_new(struct catalog *catalog, unsigned int domain, const char *ids_path)
{
    struct metrics *metrics =
        ALLOC(struct metrics, .catalog = catalog, .domain = domain, .ids = ids_load(ids_path));
    AUTO_CLEAR struct vec hashed = {0};
    AUTO_CLEAR struct vec portable = {0};
    AUTO_CLEAR struct vec deeper = {0};

    vec_for_each (const struct event, event, &catalog->events) {
        if (event->preset >= 0)
            table_put(&metrics->presets, (size_t)event->preset, event);
        else
            vec_append(portable_is_deeper(event) ? &deeper : event->is_portable ? &portable : &hashed, event);
    }

    /* Sorted, so that collisions come out the same on every host of a model, and after the file is lost. */
    vec_sort(&hashed, compare_claims);
    keep_ids(metrics, &hashed, ID_OWN);
    keep_ids(metrics, &metrics->presets.slots, ID_SECOND);
    keep_ids(metrics, &hashed, ID_SECOND);
    /* These come later, so that they move no id that an archive has. */
    vec_for_each (const struct event, event, &portable) {
        keep_id(metrics, event, ID_OWN);
        keep_id(metrics, event, ID_SECOND);
    }
    for (enum id_kind kind = ID_SECOND + 1; kind < ID_KIND_COUNT; kind++) {
        keep_ids(metrics, &metrics->presets.slots, kind);
        keep_ids(metrics, &portable, kind);
        keep_ids(metrics, &hashed, kind);
    }
    for (enum id_kind kind = 0; kind < ID_KIND_COUNT; kind++)
        keep_ids(metrics, &deeper, kind);
    return metrics;
}

void metrics_free(struct metrics *metrics)
{
    ids_free(metrics->ids);
    table_clear(&metrics->presets);
    free(metrics);
}

uint32_t metrics_event_id(struct metrics *metrics, const struct event *event)
{
    return event->preset >= 0 ? FIRST_PRESET_ID + (uint32_t)event->preset : ids_of(metrics->ids, event->name);
}

static struct recent look_up_id(struct metrics *metrics, uint32_t id)
{
    if (id < IDS_FIRST)
        return (struct recent){
            id, ID_OWN, id < FIRST_PRESET_ID ? NULL : table_get(&metrics->presets, id - FIRST_PRESET_ID)};

    /* A logger that outlives the agent asks for a modified event by its PMID alone. */
    const char *name = ids_name(metrics->ids, id);
    enum id_kind kind = ID_KIND_COUNT - 1;
    if (!name)
        return (struct recent){0};
    while (!text_after(name, id_prefixes[kind]))
        kind--;

    const struct event *event = imported_lookup_metric(metrics->catalog, text_after(name, id_prefixes[kind]));
    return (struct recent){id, kind, event && (kind != ID_OWN || event->preset < 0) ? event : NULL};
}

void metrics_save_ids(struct metrics *metrics, const struct vec *events, bool must_try)
{
    struct reason why;

    for (enum id_kind kind = 0; kind < ID_KIND_COUNT; kind++)
        keep_ids(metrics, events, kind);
    if (!must_try && metrics->next_save_at > 0 && clock_now() < metrics->next_save_at)
        return;

    const int error = ids_save(metrics->ids, &why);
    metrics->next_save_at = error < 0 ? clock_now() + SECOND : 0;
    /* An ordinary user of the DSO cannot write the file, and can count nothing that would need it. */
    if (error == -EACCES && geteuid() != 0 && events->count == 0)
        return;
    if (error < 0 && !metrics->has_warned)
        pmNotifyErr(LOG_WARNING, "%s", why.text);
    metrics->has_warned = error < 0;
}

static void forget_id(struct metrics *metrics, const struct event *event, enum id_kind kind)
{
    AUTO_FREE char *name = name_id(event, kind);

    metrics->recent[ids_of(metrics->ids, name) % RECENT_COUNT].event = NULL;
    ids_forget(metrics->ids, name);
}

void metrics_forget_events(struct metrics *metrics)
{
    memset(metrics->recent, 0, sizeof(metrics->recent));
}

void metrics_trim(struct metrics *metrics)
{
    for (struct event *event; (event = catalog_evict(metrics->catalog));) {
        for (enum id_kind kind = 0; kind < ID_KIND_COUNT; kind++)
            forget_id(metrics, event, kind);
        event_free(event);
    }
}

static struct metric metric_of(const struct event *event, enum scope scope)
{
    return (struct metric){event && scopes_have(scope, event) ? event : NULL, scope};
}

struct metric metrics_by_name(struct metrics *metrics, const char *name)
{
    const enum scope scope = scope_of_name(name);

    if (scope == SCOPE_COUNT || strncmp(name, scope_prefix(scope), strlen(scope_prefix(scope))) != 0)
        return (struct metric){0};
    return metric_of(imported_lookup_metric(metrics->catalog, name + strlen(scope_prefix(scope))), scope);
}

struct metric metrics_by_pmid(struct metrics *metrics, pmID pmid)
{
    /* libpcp has functions for this, but each would be a call for every metric of a fetch. */
    const unsigned int cluster = pmid >> ITEM_BITS & ((1U << CLUSTER_BITS) - 1);
    const uint32_t id = cluster >> SCOPE_BITS << ITEM_BITS | (pmid & ((1U << ITEM_BITS) - 1));
    struct recent *recent = &metrics->recent[id % RECENT_COUNT];

    if (pmid >> (ITEM_BITS + CLUSTER_BITS) != metrics->domain)
        return (struct metric){0};
    if (!recent->event || recent->id != id)
        *recent = look_up_id(metrics, id);
    return metric_of(recent->event, scopes_find(recent->kind, cluster % SCOPES_PER_ID));
}

char *metrics_name(struct metric metric)
{
    return alloc_format("%s%s", scope_prefix(metric.scope), metric.event->name);
}

pmID metrics_pmid(struct metrics *metrics, struct metric metric)
{
    const struct scope_row *scope = &scopes[metric.scope];
    AUTO_FREE char *name = scope->id_kind == ID_OWN ? NULL : name_id(metric.event, scope->id_kind);
    const uint32_t id = name ? ids_of(metrics->ids, name) : metrics_event_id(metrics, metric.event);

    return pmID_build(metrics->domain, id >> ITEM_BITS << SCOPE_BITS | scope->place,
                      id & ((1U << ITEM_BITS) - 1));
}

static int type_of(const struct event *event)
{
    if (event->number == NUMBER_REAL)
        return PM_TYPE_DOUBLE;
    return event->instant && event->number == NUMBER_SIGNED ? PM_TYPE_64 : PM_TYPE_U64;
}

pmDesc metrics_desc(struct metric metric, pmID pmid)
{
    static const pmUnits units[] = {
        [UNIT_COUNT] = {.dimCount = 1},
        [UNIT_BYTES] = {.dimSpace = 1, .scaleSpace = PM_SPACE_BYTE},
        [UNIT_NANOSECONDS] = {.dimTime = 1, .scaleTime = PM_TIME_NSEC},
        [UNIT_MICROSECONDS] = {.dimTime = 1, .scaleTime = PM_TIME_USEC},
        [UNIT_MILLISECONDS] = {.dimTime = 1, .scaleTime = PM_TIME_MSEC},
        [UNIT_SECONDS] = {.dimTime = 1, .scaleTime = PM_TIME_SEC},
        [UNIT_OTHER] = {0},
    };
    const pmInDom indom = indoms_id(pmID_domain(pmid), scopes[metric.scope].indom);

    if (scopes[metric.scope].measure == MEASURE_LACKS)
        return (pmDesc){pmid, PM_TYPE_U32, indom, PM_SEM_INSTANT, units[UNIT_OTHER]};
    if (scopes[metric.scope].measure == MEASURE_SINCE)
        return (pmDesc){pmid, PM_TYPE_U64, indom, PM_SEM_INSTANT, units[UNIT_NANOSECONDS]};
    if (scopes[metric.scope].measure != MEASURE_TOTAL)
        return (pmDesc){pmid, PM_TYPE_U64, indom, PM_SEM_COUNTER, units[UNIT_NANOSECONDS]};
    return (pmDesc){
        .pmid = pmid,
        .type = type_of(metric.event),
        .indom = indom,
        .sem = metric.event->instant ? PM_SEM_INSTANT : PM_SEM_COUNTER,
        .units = units[metric.event->unit],
    };
}
