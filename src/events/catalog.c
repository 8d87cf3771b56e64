#include "events/catalog.h"

#include "events/name.h"
#include "events/portable.h"
#include "events/probe.h"
#include "events/providers.h"
#include "events/sysfs.h"
#include "events/table_index.h"

/* Anyone may look up a name, so only the latest of those events stay. */
enum {
    UNKEPT_LIMIT = 1024
};

static int compare_prefix(const void *prefix, const void *event)
{
    return strncasecmp(prefix, ((const struct event *)event)->name, strlen(prefix));
}

static void insert(struct catalog *catalog, struct event *event)
{
    event->index = catalog->events.count;
    vec_append(&catalog->events, event);
    tree_add(&catalog->by_name, event, tree_by_name_in_any_case);
}

/* A component may have both an event "a" and an event "a:b", and a leaf cannot be a folder. */
static void step_around_leaves(const struct catalog *catalog, struct event *event)
{
    for (size_t at = 0; event->name[at]; at++) {
        if (event->name[at] != '.')
            continue;

        char *folder = alloc_format("%.*s", (int)at, event->name);
        if (catalog_find(catalog, folder)) {
            alloc_append(&folder, NAME_MASK_JOINT "%s", event->name + at + 1);
            free(event->name);
            event->name = folder;
        } else {
            free(folder);
        }
    }
}

static void insert_at_start(struct catalog *catalog, struct vec *events, struct vec *warnings)
{
    vec_for_each (struct event, event, events) {
        if (event->origin == ORIGIN_COMPONENT)
            step_around_leaves(catalog, event);

        const struct event *holder = catalog_find(catalog, event->name);
        if (!holder) {
            event->listed = !event->refusal;
            insert(catalog, event);
            continue;
        }
        /* libpfm4 lists a few unit masks twice. */
        if (strcasecmp(holder->spelling, event->spelling) != 0)
            vec_append(warnings, alloc_format("%s is left out: %s has the name %s already",
                                              reason_quote(event->spelling).text,
                                              reason_quote(holder->spelling).text, holder->name));
        event_free(event);
    }
    vec_clear(events);
}

static bool counts_the_same(const struct host *host, const struct event *of_sysfs, const struct event *known)
{
    if (known->refusal || known->origin != ORIGIN_CORE || known->operand_count != 1 ||
        ((known->kinds ^ of_sysfs->kinds) & host_kinds_of(host, host_counted(host))))
        return false;

    /* A driver's sysfs names for the generic events come from the table that it maps those with. */
    struct encoding encoding = known->operands[0].encoding;
    if (encoding.type == PERF_TYPE_RAW)
        encoding.type = of_sysfs->operands[0].encoding.type;
    return encoding.type == PERF_TYPE_HARDWARE ||
           (of_sysfs->operand_count == 1 && encoding_equal(&encoding, &of_sysfs->operands[0].encoding));
}

/* "slots" means libpfm4's perf.slots, and pmu.cpu.slots is then a second name of that. */
static void find_first_name(const struct catalog *catalog, struct event *event)
{
    if (event->refusal || event->origin != ORIGIN_CORE || event->unit != UNIT_COUNT ||
        event->operands[0].weight != 1)
        return;

    AUTO_FREE char *word = alloc_text(strchr(event->spelling, '/') + 1);
    word[strlen(word) - 1] = '\0';

    AUTO_FREE char *name = name_from_spelling(word);
    AUTO_FREE char *generic = alloc_format("perf.%s", name);
    const struct event *known = catalog_find(catalog, name);
    if (!known)
        known = catalog_find(catalog, generic);
    if (known && counts_the_same(catalog->host, event, known))
        event->same_as = known;
}

static void link_second_names(const struct catalog *catalog)
{
    vec_for_each (struct event, event, &catalog->events) {
        struct event *first = event->same_as ? catalog->events.items[event->same_as->index] : NULL;

        if (first) {
            event->next_name = first->next_name;
            first->next_name = event;
        }
    }
}

struct catalog *catalog_new(struct host *host, struct vec *warnings)
{
    struct catalog *catalog = alloc_array(1, sizeof(*catalog));
    const int first_cpu = host_first_cpu(host);
    const struct pmu *core = host_core_pmu(host, first_cpu);
    const int driver = perf_hold_driver(first_cpu);
    struct vec natives = {0};
    struct vec presets = {0};
    struct vec of_sysfs = {0};
    struct vec sensors = {0};
    struct vec portables = {0};

    catalog->host = host;
    catalog->hardware_counters = perf_count_counters(first_cpu);
    /* Intel has a fixed counter for slots too. */
    catalog->hardware_counters += catalog->hardware_counters > 0 && core && core->has_slots;
    natives_enumerate(&natives);
    vec_for_each (struct event, event, &natives)
        probe_event(event, host);
    presets_enumerate(host, &presets);
    sysfs_enumerate(host, &of_sysfs);
    perf_sys_close(driver);

    insert_at_start(catalog, &presets, warnings);
    insert_at_start(catalog, &natives, warnings);
    vec_for_each (struct event, event, &of_sysfs)
        find_first_name(catalog, event);
    insert_at_start(catalog, &of_sysfs, warnings);
    link_second_names(catalog);
    sensors_enumerate(&sensors, warnings);
    insert_at_start(catalog, &sensors, warnings);
    portable_enumerate(&portables);
    insert_at_start(catalog, &portables, warnings);
    return catalog;
}

static void free_event(void *event)
{
    event_free(event);
}

void catalog_free(struct catalog *catalog)
{
    vec_for_each (struct event, event, &catalog->events)
        if (event->is_retired)
            event_free(event);
    tdestroy(catalog->by_name, free_event);
    table_index_free(catalog->tables);
    vec_clear(&catalog->unkept);
    vec_clear(&catalog->events);
    free(catalog);
}

uint32_t catalog_usable_counters(const struct catalog *catalog)
{
    return catalog->hardware_counters - (catalog->hardware_counters > 0 && perf_sys_has_watchdog());
}

const struct event *catalog_find(const struct catalog *catalog, const char *name)
{
    return tree_find(&catalog->by_name, &(struct event){.name = (char *)name}, tree_by_name_in_any_case);
}

bool catalog_is_free(const struct catalog *catalog, const char *name)
{
    AUTO_FREE char *folder = alloc_format("%s.", name);
    const bool is_folder =
        tree_find(&catalog->by_name, folder, compare_prefix) || strcasecmp(name, "perf_raw") == 0;

    /* Only some hosts have this folder, and one config serves them all. */
    return (!is_folder || strcasecmp(folder, NAME_OF_PMUS) == 0) && !catalog_find(catalog, name);
}

/* The distance, or more than `enough` where the lengths show that it is. */
static size_t distance_within(const char *a, const char *b, size_t enough)
{
    const size_t gap = MAX(strlen(a), strlen(b)) - MIN(strlen(a), strlen(b));

    return gap > enough ? gap : name_distance(a, b);
}

const struct event *catalog_nearest(const struct catalog *catalog, const char *name)
{
    const struct event *nearest = NULL;
    size_t least = strlen(name) / 2 + 1;

    vec_for_each (const struct event, event, &catalog->events) {
        const char *short_name = text_after(event->name, "perf.");
        const size_t in_full = distance_within(name, event->name, least);
        const size_t in_short = short_name ? distance_within(name, short_name, least) : in_full;
        const size_t distance = MIN(in_full, in_short);

        if (event->is_retired)
            continue;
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
    if (event->origin == ORIGIN_UNCORE && !event->refusal && !event->operands[0].pmu) {
        host_find_new_pmus(catalog->host);

        const struct pmu *pmu = pmus_by_type(host_pmus(catalog->host), event->operands[0].encoding.type);
        event->operands[0].pmu = pmu && pmu->class == PMU_UNCORE ? pmu : NULL;
    }
    probe_event(event, catalog->host);
    vec_append(&catalog->unkept, event);
    return tree_add(&catalog->by_name, event, tree_by_name_in_any_case);
}

int catalog_keep(struct catalog *catalog, const struct event *event, size_t limit, struct reason *why)
{
    if (event->index != EVENT_UNKEPT)
        return 0;
    if (catalog->kept_on_demand >= limit)
        return reason_set(
            why, -ENOSPC,
            "the agent has met its limit of %zu events that are not listed at start; restart it", limit);
    catalog->kept_on_demand++;
    vec_remove(&catalog->unkept, event);
    insert(catalog, (struct event *)event);
    return 0;
}

struct event *catalog_evict(struct catalog *catalog)
{
    struct event *oldest = catalog->unkept.count > UNKEPT_LIMIT ? catalog->unkept.items[0] : NULL;

    if (oldest) {
        vec_remove(&catalog->unkept, oldest);
        tdelete(oldest, &catalog->by_name, tree_by_name_in_any_case);
    }
    return oldest;
}

void catalog_add_alias(struct catalog *catalog, struct event *alias)
{
    alias->listed = !alias->refusal;
    insert(catalog, alias);
}

void catalog_retire(struct catalog *catalog, const struct event *event)
{
    struct event *place = catalog->events.items[event->index];

    tdelete(event, &catalog->by_name, tree_by_name_in_any_case);
    place->is_retired = true;
    place->listed = false;
}

void catalog_restore(struct catalog *catalog, const struct event *alias)
{
    struct event *place = catalog->events.items[alias->index];

    tree_add(&catalog->by_name, alias, tree_by_name_in_any_case);
    place->is_retired = false;
    place->listed = !alias->refusal;
}

void catalog_list(struct catalog *catalog, const struct event *event)
{
    ((struct event *)catalog->events.items[event->index])->listed = true;
}

void catalog_replace(struct catalog *catalog, const struct event *event, struct event *with)
{
    struct event *place = catalog->events.items[event->index];
    struct event old = *place;

    *place = *with;
    place->name = old.name;
    place->index = old.index;
    place->preset = old.preset;
    place->listed = !place->refusal;
    old.name = with->name;
    *with = old;
    event_free(with);
}

void catalog_list_impliable(const struct catalog *catalog, struct vec *events)
{
    vec_for_each (const struct event, event, &catalog->events)
        if (!event->refusal && (event->preset >= 0 || event->is_portable))
            vec_append(events, event);
}
