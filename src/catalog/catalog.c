#include "catalog/catalog.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "catalog/name.h"
#include "catalog/natives.h"
#include "catalog/presets.h"

struct catalog {
    const struct host *host;
    struct list events;
    void *by_name; /* a tsearch() tree */
    size_t count_at_start;
    uint32_t hardware_counters;
};

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(((const struct event *)a)->name, ((const struct event *)b)->name);
}

static void insert(struct catalog *catalog, struct event *event)
{
    event->index = catalog->events.count;
    list_append(&catalog->events, event);
    tsearch(event, &catalog->by_name, compare_names);
}

static void insert_at_start(struct catalog *catalog, const struct list *events, struct list *warnings)
{
    list_for_each (struct event, event, events) {
        const struct event *holder = catalog_find(catalog, event->name);

        if (!holder) {
            event->listed = !event->refusal;
            insert(catalog, event);
            continue;
        }
        /* libpfm4 lists a few unit masks twice. */
        if (strcasecmp(holder->spelling, event->spelling) != 0)
            list_append(warnings, alloc_format("%s is left out: %s has the name %s already", event->spelling,
                                               holder->spelling, holder->name));
        event_free(event);
    }
}

struct catalog *catalog_new(const struct host *host, struct list *warnings)
{
    struct catalog *catalog = alloc_array(1, sizeof(*catalog));
    const int first_cpu = cpu_list_next(host_online(host), 0);
    const int driver = pmu_hold_driver(first_cpu);
    struct list natives = {0};
    struct list presets = {0};

    catalog->host = host;
    catalog->hardware_counters = pmu_count_counters(first_cpu);
    natives_enumerate(&natives);
    list_for_each (struct event, event, &natives)
        event_probe(event, host);
    presets_enumerate(host, &presets);
    if (driver >= 0)
        close(driver);

    insert_at_start(catalog, &presets, warnings);
    insert_at_start(catalog, &natives, warnings);
    catalog->count_at_start = catalog->events.count;
    list_clear(&presets);
    list_clear(&natives);
    return catalog;
}

static void free_event(void *event)
{
    event_free(event);
}

void catalog_free(struct catalog *catalog)
{
    tdestroy(catalog->by_name, free_event);
    list_clear(&catalog->events);
    free(catalog);
}

const struct list *catalog_events(const struct catalog *catalog)
{
    return &catalog->events;
}

size_t catalog_extra_count(const struct catalog *catalog)
{
    return catalog->events.count - catalog->count_at_start;
}

uint32_t catalog_hardware_counters(const struct catalog *catalog)
{
    return catalog->hardware_counters;
}

const struct event *catalog_find(const struct catalog *catalog, const char *name)
{
    const struct event key = {.name = (char *)name};
    const struct event *const *found = tfind(&key, &catalog->by_name, compare_names);

    return found ? *found : NULL;
}

const struct event *catalog_nearest(const struct catalog *catalog, const char *name)
{
    const struct event *nearest = NULL;
    size_t least = strlen(name) / 2 + 1;

    for (size_t i = 0; i < catalog->count_at_start; i++) {
        const struct event *event = catalog->events.items[i];
        const char *short_name = text_after(event->name, "perf.");
        const size_t in_full = name_distance(name, event->name);
        const size_t in_short = short_name ? name_distance(name, short_name) : in_full;
        const size_t distance = MIN(in_full, in_short);

        if (distance < least || (distance == least && nearest && !nearest->listed && event->listed)) {
            nearest = event;
            least = distance;
        }
    }
    return nearest;
}

const struct event *catalog_adopt(struct catalog *catalog, struct event *event)
{
    const struct event *holder = catalog_find(catalog, event->name);

    if (holder) {
        event_free(event);
        return holder;
    }
    event_probe(event, catalog->host);
    insert(catalog, event);
    return event;
}

void catalog_list(struct catalog *catalog, const struct event *event)
{
    ((struct event *)catalog->events.items[event->index])->listed = true;
}
