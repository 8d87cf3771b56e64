#include "stat/collector.h"

#include <sys/epoll.h>

#include "backend/snapshots.h"
#include "events/components.h"
#include "stat/ending.h"
#include "stat/totals.h"
#include "target/choice.h"

/* For changes of CPUs and cgroups, and for a folder and a file that are open for a moment. */
enum {
    SPARE_DESCRIPTORS = 5
};

static void add_machine_sets(struct collector *collector, const struct backend *backend, unsigned int origins,
                             int component)
{
    struct sets *sets = alloc_array(1, sizeof(*sets));

    sets->model = (struct counter_set){.backend = backend,
                                       .env = &collector->env,
                                       .origins = origins,
                                       .cpu = -1,
                                       .component = component,
                                       .report = counts_report,
                                       .owner = &collector->counts};
    vec_append(&collector->machine, sets);
}

void collector_zero_target(struct collector *collector, struct target *target)
{
    ending_drop(collector, target);
    totals_free(target);
}

static void free_totals(void *collector, struct target *target)
{
    collector_zero_target(collector, target);
}

struct collector *collector_new(const struct backend *engine, struct host *host,
                                struct collector_settings settings)
{
    /* PAPI's CPU component cannot be relied on for these. */
    const unsigned int perf_only = 1U << ORIGIN_TRACEPOINT | 1U << ORIGIN_UNCORE | 1U << ORIGIN_PER_CPU;
    const bool may_use_bpf = settings.attribution != ATTRIBUTION_PERF;
    struct collector *collector = alloc_array(1, sizeof(*collector));
    AUTO_FREE_ITEMS struct vec descriptors = {0};

    collector->env = (struct backend_env){.host = host,
                                          .generation = 1,
                                          .rings_fd = epoll_create1(EPOLL_CLOEXEC),
                                          .snapshots = snapshots_new(may_use_bpf)};
    collector->version = 1;
    collector->viewer = (struct viewer){.is_controller = true, .is_reader = true};
    collector->view = 1;
    collector->settings = settings;
    add_machine_sets(collector, engine, 1U << ORIGIN_CORE | (engine == &perf_cpu_backend ? perf_only : 0), 0);
    if (engine != &perf_cpu_backend)
        add_machine_sets(collector, &perf_cpu_backend, perf_only, 0);
    for (int component = 0; component < components_count(); component++)
        add_machine_sets(collector, &papi_component_backend, 1U << ORIGIN_COMPONENT, component);
    collector->targets =
        (struct targets){.env = &collector->env,
                         .evlist = &collector->evlist,
                         .machine = collector->machine.items[0],
                         .keeper = {totals_report, ending_drop, ending_note, free_totals, collector}};
    targets_init(&collector->targets);
    choice_init(&collector->targets, settings.attribution);

    file_list_folders("/proc/self/fd", &descriptors);
    collector->other_descriptors = descriptors.count + SPARE_DESCRIPTORS;
    return collector;
}

void collector_free(struct collector *collector)
{
    vec_append_all(&collector->thresholds, &collector->removed_thresholds);
    vec_for_each (struct threshold, threshold, &collector->thresholds)
        threshold_free(threshold);
    vec_clear(&collector->thresholds);
    vec_clear(&collector->removed_thresholds);
    targets_clear(&collector->targets);
    holds_clear(&collector->holds);
    close(collector->env.rings_fd);
    snapshots_free(collector->env.snapshots);
    table_clear(&collector->env.timer_rings);
    vec_free_items(&collector->machine);
    vec_clear(&collector->impliable);
    vec_clear(&collector->outlook.doubtful);
    counts_clear(&collector->counts);
    tracepoint_refs_clear(&collector->tracepoint_refs);
    evlist_clear(&collector->evlist);
    table_clear(&collector->evsels.by_slot);
    table_free_items(&collector->evsels.by_index);
    free(collector);
}

struct sets *collector_machine_sets(const struct collector *collector, const struct event *event)
{
    vec_for_each (struct sets, sets, &collector->machine)
        if (backend_takes(&sets->model, event))
            return sets;
    abort();
}

void collector_all_sets(struct collector *collector, struct vec *all)
{
    vec_append_all(all, &collector->machine);
    vec_for_each (struct threshold, threshold, &collector->removed_thresholds)
        vec_append(all, &threshold->sets);
    vec_for_each (struct threshold, threshold, &collector->thresholds)
        vec_append(all, &threshold->sets);
    attributions_for_each (attribution, &collector->targets)
        attribution->ops->list_sets(attribution, all);
}

void collector_list_shown(const struct collector *collector, struct vec *evsels)
{
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels)
        if (!evsel->implied_by && collector_shows(collector, evsel))
            vec_append(evsels, evsel);
}

bool collector_running(const struct collector *collector)
{
    return !collector->paused && collector->evlist.evsels.count + collector->thresholds.count > 0;
}

struct threshold *collector_find_threshold(const struct collector *collector, const struct event *event)
{
    vec_for_each (struct threshold, threshold, &collector->thresholds)
        if (threshold->event == event)
            return threshold;
    return NULL;
}

bool collector_hold_threshold(const struct collector *collector, const struct threshold *threshold)
{
    return collector->env.is_held && threshold->event->origin == ORIGIN_CORE &&
           operand_takes_turns(&threshold->event->operands[0]);
}

bool collector_has_lease(const struct collector *collector, const struct evsel *evsel, uint64_t now)
{
    return evsel->last_fetch > 0 && evsel->last_fetch + collector->settings.lease_seconds * SECOND > now;
}

uint64_t collector_lease_end(const struct collector *collector, const struct evsel *evsel)
{
    if (!evsel->leased || evsel->clients > 0)
        return NEVER;
    return evsel->last_fetch > 0 ? evsel->last_fetch + collector->settings.lease_seconds * SECOND : 0;
}
