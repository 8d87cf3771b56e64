#include "pmda/metrics.h"

#include "base/alloc.h"
#include "catalog/lookup.h"
#include "pmda/ids.h"
#include "pmda/indoms.h"

enum {
    ITEM_BITS = 10,
    SCOPE_BITS = 2,
    /* Clusters 8 to 11, where the item is PAPI's preset index. */
    FIRST_PRESET_ID = 2 << ITEM_BITS,
};

static const char *const prefixes[SCOPE_COUNT] = {"papi.system.", "papi.percpu."};

struct metrics {
    struct catalog *catalog;
    unsigned int domain;
    struct ids *ids;
    struct list presets; /* by preset index */
};

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct metrics *metrics_new(struct catalog *catalog, unsigned int domain, const char *ids_path)
{
    struct metrics *metrics = alloc_array(1, sizeof(*metrics));
    struct list names = {0};

    *metrics = (struct metrics){.catalog = catalog, .domain = domain, .ids = ids_load(ids_path)};
    list_for_each (const struct event, event, catalog_events(catalog)) {
        if (event->preset >= 0)
            list_put(&metrics->presets, (size_t)event->preset, event);
        else
            list_append(&names, event->name);
    }

    /* Sorted, so that collisions come out the same on every host of a model, and after the file is lost. */
    list_sort(&names, compare_texts);
    list_for_each (const char, name, &names)
        ids_keep(metrics->ids, name);
    list_clear(&names);
    return metrics;
}

void metrics_free(struct metrics *metrics)
{
    ids_free(metrics->ids);
    list_clear(&metrics->presets);
    free(metrics);
}

uint32_t metrics_event_id(struct metrics *metrics, const struct event *event)
{
    return event->preset >= 0 ? FIRST_PRESET_ID + (uint32_t)event->preset : ids_of(metrics->ids, event->name);
}

const struct event *metrics_event_by_id(struct metrics *metrics, uint32_t id)
{
    if (id < FIRST_PRESET_ID)
        return NULL;
    if (id < IDS_FIRST)
        return list_get(&metrics->presets, id - FIRST_PRESET_ID);

    /* A logger that outlives the agent asks for a modified event by its PMID alone. */
    const char *name = ids_name(metrics->ids, id);
    const struct event *event = name ? lookup_metric(metrics->catalog, name) : NULL;
    return event && event->preset < 0 ? event : NULL;
}

void metrics_save_ids(struct metrics *metrics, const struct list *events)
{
    struct reason why;

    list_for_each (const struct event, event, events)
        if (event->preset < 0)
            ids_keep(metrics->ids, event->name);

    /* An ordinary user of the DSO cannot write the file, and can count nothing that would need it. */
    const int error = ids_save(metrics->ids, &why);
    if (error < 0 && (error != -EACCES || geteuid() == 0 || events->count > 0))
        pmNotifyErr(LOG_WARNING, "%s", why.text);
}

struct metric metrics_by_name(struct metrics *metrics, const char *name)
{
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
        const size_t length = strlen(prefixes[scope]);

        if (strncmp(name, prefixes[scope], length) == 0)
            return (struct metric){lookup_metric(metrics->catalog, name + length), scope};
    }
    return (struct metric){0};
}

struct metric metrics_by_pmid(struct metrics *metrics, pmID pmid)
{
    const unsigned int scope = pmID_cluster(pmid) & ((1U << SCOPE_BITS) - 1);
    const uint32_t id = pmID_cluster(pmid) >> SCOPE_BITS << ITEM_BITS | pmID_item(pmid);

    if (scope >= SCOPE_COUNT || pmID_domain(pmid) != metrics->domain)
        return (struct metric){0};
    return (struct metric){metrics_event_by_id(metrics, id), (enum scope)scope};
}

char *metrics_name(struct metric metric)
{
    return alloc_format("%s%s", prefixes[metric.scope], metric.event->name);
}

pmID metrics_pmid(struct metrics *metrics, struct metric metric)
{
    const uint32_t id = metrics_event_id(metrics, metric.event);

    return pmID_build(metrics->domain, id >> ITEM_BITS << SCOPE_BITS | metric.scope,
                      id & ((1U << ITEM_BITS) - 1));
}

pmDesc metrics_desc(struct metrics *metrics, struct metric metric)
{
    return (pmDesc){
        .pmid = metrics_pmid(metrics, metric),
        .type = PM_TYPE_U64,
        .indom = indoms_id(metrics->domain, metric.scope == SCOPE_PERCPU ? INDOM_CPU : INDOM_NONE),
        .sem = PM_SEM_COUNTER,
        .units = metric.event->nanoseconds ? (pmUnits){.dimTime = 1, .scaleTime = PM_TIME_NSEC}
                                           : (pmUnits){.dimCount = 1},
    };
}
