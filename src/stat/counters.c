#include "stat/counters.h"

#include <sys/epoll.h>

#include "events/components.h"

/* For news of CPUs and cgroups, and for a folder and a file that are open for a moment. */
enum {
    SPARE_DESCRIPTORS = 5
};

static void add_machine_sets(struct counters *counters, const struct backend *backend, unsigned int origins,
                             int component)
{
    struct counter_sets *sets = alloc_array(1, sizeof(*sets));

    sets->model = (struct counter_set){.backend = backend,
                                       .env = &counters->env,
                                       .origins = origins,
                                       .cpu = -1,
                                       .component = component,
                                       .report = counts_report,
                                       .owner = &counters->counts};
    vec_append(&counters->machine, sets);
}

struct counters *counters_new(const struct backend *engine, struct host *host,
                              struct counters_settings settings)
{
    /* PAPI's CPU component cannot be relied on for these. */
    const unsigned int perf_only = 1U << ORIGIN_TRACEPOINT | 1U << ORIGIN_UNCORE | 1U << ORIGIN_PER_CPU;
    struct counters *counters = alloc_array(1, sizeof(*counters));
    AUTO_FREE_ITEMS struct vec descriptors = {0};

    counters->env = (struct backend_env){.host = host, .round = 1, .rings_fd = epoll_create1(EPOLL_CLOEXEC)};
    counters->version = counters->problems_version = 1;
    counters->settings = settings;
    counters->counts.per_cpu = true;
    add_machine_sets(counters, engine, 1U << ORIGIN_CORE | (engine == &perf_cpu_backend ? perf_only : 0), 0);
    if (engine != &perf_cpu_backend)
        add_machine_sets(counters, &perf_cpu_backend, perf_only, 0);
    for (int component = 0; component < components_count(); component++)
        add_machine_sets(counters, &papi_component_backend, 1U << ORIGIN_COMPONENT, component);
    targets_init(&counters->targets, &counters->env, &counters->evlist, &counters->paused);

    file_list_folders("/proc/self/fd", &descriptors);
    counters->other_descriptors = descriptors.count + SPARE_DESCRIPTORS;
    return counters;
}

void counters_free(struct counters *counters)
{
    vec_append_all(&counters->thresholds, &counters->removed_thresholds);
    vec_for_each (struct threshold, threshold, &counters->thresholds)
        threshold_free(threshold);
    vec_clear(&counters->thresholds);
    vec_clear(&counters->removed_thresholds);
    targets_clear(&counters->targets);
    holds_clear(&counters->holds);
    close(counters->env.rings_fd);
    vec_free_items(&counters->machine);
    vec_clear(&counters->impliable);
    counts_clear(&counters->counts);
    table_free_items(&counters->lent_read_in);
    tracepoint_refs_clear(&counters->tracepoint_refs);
    evlist_clear(&counters->evlist);
    evlist_clear(&counters->of_processes);
    table_free_items(&counters->evsels.by_index);
    free(counters);
}

struct counter_sets *counters_machine_sets(const struct counters *counters, const struct event *event)
{
    vec_for_each (struct counter_sets, sets, &counters->machine)
        if (backend_takes(&sets->model, event))
            return sets;
    abort();
}

void counters_all_sets(struct counters *counters, struct vec *all)
{
    struct targets *targets = &counters->targets;

    vec_append_all(all, &counters->machine);
    vec_for_each (struct threshold, threshold, &counters->removed_thresholds)
        vec_append(all, &threshold->sets);
    vec_for_each (struct threshold, threshold, &counters->thresholds)
        vec_append(all, &threshold->sets);
    vec_append(all, &targets->tree.records.sets);
    /* The newest first: they are the ones that are counting nothing yet. */
    for (size_t i = targets->live.count; i-- > 0;)
        vec_append(all, &((struct target *)targets->live.items[i])->sets);
    vec_for_each (struct target, target, &targets->ended)
        if (target->sets.pending)
            vec_append(all, &target->sets);
}

bool counters_running(const struct counters *counters)
{
    return !counters->paused && counters->evlist.evsels.count + counters->thresholds.count > 0;
}

struct threshold *counters_find_threshold(const struct counters *counters, const struct event *event)
{
    vec_for_each (struct threshold, threshold, &counters->thresholds)
        if (threshold->event == event)
            return threshold;
    return NULL;
}

bool counters_hold_threshold(const struct counters *counters, const struct threshold *threshold)
{
    return counters->env.is_held && threshold->event->origin == ORIGIN_CORE &&
           operand_takes_turns(&threshold->event->operands[0]);
}

uint64_t counters_lease_end(const struct counters *counters, const struct evsel *evsel)
{
    if (!evsel->leased || evsel->clients > 0)
        return NEVER;
    return evsel->last_fetch > 0 ? evsel->last_fetch + counters->settings.lease_seconds * SECOND : 0;
}
