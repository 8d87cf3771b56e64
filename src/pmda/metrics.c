#include "pmda/metrics.h"

#include "events/lookup.h"
#include "pmda/ids.h"
#include "pmda/indoms.h"

/* No event has a colon in its name. */
#define SECOND_ID "scopes:"

enum {
    ITEM_BITS = 10,
    CLUSTER_BITS = 12,
    SCOPE_BITS = 2,
    SCOPES_PER_ID = 1 << SCOPE_BITS,
    RECENT_COUNT = 2048,
    /* A preset's item is PAPI's index of it. */
    FIRST_PRESET_ID = FIRST_EVENT_CLUSTER >> SCOPE_BITS << ITEM_BITS,
};

static const struct {
    const char *prefix;
    enum indom indom;
} scopes[SCOPE_COUNT] = {
    {"papi.system.", INDOM_NONE},     {"papi.percpu.", INDOM_CPU},       {"papi.process.", INDOM_PROCESS},
    {"papi.cgroup.", INDOM_CGROUP},   {"papi.persocket.", INDOM_SOCKET}, {"papi.pernode.", INDOM_NODE},
    {"papi.perproc.", INDOM_PERPROC},
};

struct recent {
    uint32_t id;
    struct metric first; /* of that id */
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

/* Which of two names that collide gets the id. The config, PAPI's build and drivers must not move a CPU
 * event's. */
static int compare_claims(const void *a, const void *b)
{
    const struct event *left = *(const struct event *const *)a;
    const struct event *right = *(const struct event *const *)b;

    if ((left->from_kernel && !left->is_alias) != (right->from_kernel && !right->is_alias))
        return left->from_kernel && !left->is_alias ? 1 : -1;
    if (left->is_alias != right->is_alias)
        return left->is_alias - right->is_alias;
    if (left->origin != right->origin)
        return (int)left->origin - (int)right->origin;
    return strcmp(left->name, right->name);
}

static char *name_second_id(const struct event *event)
{
    return alloc_format(SECOND_ID "%s", event->name);
}

static void keep_second_id(struct metrics *metrics, const struct event *event)
{
    AUTO_FREE char *name = name_second_id(event);

    if (metrics_has_scope(event, SCOPE_PERSOCKET))
        ids_keep(metrics->ids, name);
}

struct metrics *metrics_new(struct catalog *catalog, unsigned int domain, const char *ids_path)
{
    struct metrics *metrics =
        ALLOC(struct metrics, .catalog = catalog, .domain = domain, .ids = ids_load(ids_path));
    AUTO_CLEAR struct vec hashed = {0};

    vec_for_each (const struct event, event, &catalog->events) {
        if (event->preset >= 0)
            table_put(&metrics->presets, (size_t)event->preset, event);
        else if (!event->is_portable)
            vec_append(&hashed, event);
    }

    /* Sorted, so that collisions come out the same on every host of a model, and after the file is lost. */
    vec_sort(&hashed, compare_claims);
    vec_for_each (const struct event, event, &hashed)
        ids_keep(metrics->ids, event->name);
    table_for_each (const struct event, event, &metrics->presets)
        keep_second_id(metrics, event);
    vec_for_each (const struct event, event, &hashed)
        keep_second_id(metrics, event);
    /* Last, so that they move no id that an archive has. */
    vec_for_each (const struct event, event, &catalog->events) {
        if (event->is_portable) {
            ids_keep(metrics->ids, event->name);
            keep_second_id(metrics, event);
        }
    }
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

static struct metric first_metric_of(struct metrics *metrics, uint32_t id)
{
    if (id < IDS_FIRST)
        return (struct metric){
            id < FIRST_PRESET_ID ? NULL : table_get(&metrics->presets, id - FIRST_PRESET_ID), 0};

    /* A logger that outlives the agent asks for a modified event by its PMID alone. */
    const char *name = ids_name(metrics->ids, id);
    const char *of_second = name ? text_after(name, SECOND_ID) : NULL;
    const struct event *event = name ? lookup_metric(metrics->catalog, of_second ? of_second : name) : NULL;
    if (of_second)
        return (struct metric){event, (enum scope)SCOPES_PER_ID};
    return (struct metric){event && event->preset < 0 ? event : NULL, 0};
}

void metrics_save_ids(struct metrics *metrics, const struct vec *events, bool must_try)
{
    struct reason why;

    vec_for_each (const struct event, event, events) {
        if (event->preset < 0)
            ids_keep(metrics->ids, event->name);
        keep_second_id(metrics, event);
    }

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

static void forget_id(struct metrics *metrics, const char *name)
{
    metrics->recent[ids_of(metrics->ids, name) % RECENT_COUNT].first.event = NULL;
    ids_forget(metrics->ids, name);
}

void metrics_forget_events(struct metrics *metrics)
{
    memset(metrics->recent, 0, sizeof(metrics->recent));
}

void metrics_trim(struct metrics *metrics)
{
    for (struct event *event; (event = catalog_evict(metrics->catalog));) {
        AUTO_FREE char *second = name_second_id(event);

        forget_id(metrics, event->name);
        forget_id(metrics, second);
        event_free(event);
    }
}

bool metrics_has_scope(const struct event *event, enum scope scope)
{
    if (scope == SCOPE_PROCESS || scope == SCOPE_CGROUP || scope == SCOPE_PERPROC)
        return event_follows_tasks(event) || event->is_core_wide;
    return scope == SCOPE_SYSTEM || (scope < SCOPE_COUNT && event->origin != ORIGIN_COMPONENT);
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
    if (!recent->first.event || recent->id != id)
        *recent = (struct recent){id, first_metric_of(metrics, id)};
    return metric_of(recent->first.event, recent->first.scope + cluster % SCOPES_PER_ID);
}

char *metrics_name(struct metric metric)
{
    return alloc_format("%s%s", scopes[metric.scope].prefix, metric.event->name);
}

pmID metrics_pmid(struct metrics *metrics, struct metric metric)
{
    AUTO_FREE char *second = (int)metric.scope >= SCOPES_PER_ID ? name_second_id(metric.event) : NULL;
    const uint32_t id = second ? ids_of(metrics->ids, second) : metrics_event_id(metrics, metric.event);

    return pmID_build(metrics->domain, id >> ITEM_BITS << SCOPE_BITS | metric.scope % SCOPES_PER_ID,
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
