#include "pmda/metrics.h"

#include "events/lookup.h"
#include "pmda/ids.h"
#include "pmda/indoms.h"

enum {
    ITEM_BITS = 10,
    CLUSTER_BITS = 12,
    SCOPE_BITS = 2,
    RECENT_COUNT = 2048,
    /* A preset's item is PAPI's index of it. */
    FIRST_PRESET_ID = FIRST_EVENT_CLUSTER >> SCOPE_BITS << ITEM_BITS,
};

static const struct {
    const char *prefix;
    enum indom indom;
} scopes[SCOPE_COUNT] = {
    {"papi.system.", INDOM_NONE},
    {"papi.percpu.", INDOM_CPU},
    {"papi.process.", INDOM_PROCESS},
    {"papi.cgroup.", INDOM_CGROUP},
};

struct recent {
    uint32_t id;
    const struct event *event;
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

/* Which of two names that collide gets the id. The config and PAPI's build must not move a CPU event's. */
static int compare_claims(const void *a, const void *b)
{
    const struct event *left = *(const struct event *const *)a;
    const struct event *right = *(const struct event *const *)b;

    if (left->is_alias != right->is_alias)
        return left->is_alias - right->is_alias;
    if (left->origin != right->origin)
        return (int)left->origin - (int)right->origin;
    return strcmp(left->name, right->name);
}

struct metrics *metrics_new(struct catalog *catalog, unsigned int domain, const char *ids_path)
{
    struct metrics *metrics =
        ALLOC(struct metrics, .catalog = catalog, .domain = domain, .ids = ids_load(ids_path));
    AUTO_CLEAR struct vec hashed = {0};

    vec_for_each (const struct event, event, &catalog->events) {
        if (event->preset >= 0)
            table_put(&metrics->presets, (size_t)event->preset, event);
        else
            vec_append(&hashed, event);
    }

    /* Sorted, so that collisions come out the same on every host of a model, and after the file is lost. */
    vec_sort(&hashed, compare_claims);
    vec_for_each (const struct event, event, &hashed)
        ids_keep(metrics->ids, event->name);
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

static const struct event *event_by_id(struct metrics *metrics, uint32_t id)
{
    if (id < FIRST_PRESET_ID)
        return NULL;
    if (id < IDS_FIRST)
        return table_get(&metrics->presets, id - FIRST_PRESET_ID);

    /* A logger that outlives the agent asks for a modified event by its PMID alone. */
    const char *name = ids_name(metrics->ids, id);
    const struct event *event = name ? lookup_metric(metrics->catalog, name) : NULL;
    return event && event->preset < 0 ? event : NULL;
}

void metrics_save_ids(struct metrics *metrics, const struct vec *events, bool must_try)
{
    struct reason why;

    vec_for_each (const struct event, event, events)
        if (event->preset < 0)
            ids_keep(metrics->ids, event->name);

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

void metrics_trim(struct metrics *metrics)
{
    for (struct event *event; (event = catalog_evict(metrics->catalog));) {
        metrics->recent[ids_of(metrics->ids, event->name) % RECENT_COUNT].event = NULL;
        ids_forget(metrics->ids, event->name);
        event_free(event);
    }
}

bool metrics_has_scope(const struct event *event, enum scope scope)
{
    return scope == SCOPE_SYSTEM || event_follows_tasks(event) ||
           (scope == SCOPE_PERCPU && event->origin == ORIGIN_UNCORE);
}

static struct metric metric_of(const struct event *event, enum scope scope)
{
    return (struct metric){event && metrics_has_scope(event, scope) ? event : NULL, scope};
}

struct metric metrics_by_name(struct metrics *metrics, const char *name)
{
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
        const size_t length = strlen(scopes[scope].prefix);

        if (strncmp(name, scopes[scope].prefix, length) == 0)
            return metric_of(lookup_metric(metrics->catalog, name + length), scope);
    }
    return (struct metric){0};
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
        *recent = (struct recent){id, event_by_id(metrics, id)};
    return metric_of(recent->event, cluster & ((1U << SCOPE_BITS) - 1));
}

char *metrics_name(struct metric metric)
{
    return alloc_format("%s%s", scopes[metric.scope].prefix, metric.event->name);
}

pmID metrics_pmid(struct metrics *metrics, struct metric metric)
{
    const uint32_t id = metrics_event_id(metrics, metric.event);

    return pmID_build(metrics->domain, id >> ITEM_BITS << SCOPE_BITS | metric.scope,
                      id & ((1U << ITEM_BITS) - 1));
}

int metrics_type(const struct event *event)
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

    return (pmDesc){
        .pmid = pmid,
        .type = metrics_type(metric.event),
        .indom = indoms_id(pmID_domain(pmid), scopes[metric.scope].indom),
        .sem = metric.event->instant ? PM_SEM_INSTANT : PM_SEM_COUNTER,
        .units = units[metric.event->unit],
    };
}
