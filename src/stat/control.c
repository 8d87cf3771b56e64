#include "stat/control.h"

#include "backend/bpf_blocks.h"
#include "stat/aggr.h"
#include "stat/attribution.h"
#include "stat/implied.h"
#include "stat/limits.h"
#include "stat/reconcile.h"
#include "stat/schedule.h"
#include "stat/sets.h"

/* A group with more events than this fits no PMU. */
enum {
    TOGETHER_LIMIT = 32
};

static int check_sets(const struct counter_sets *sets, const struct evlist *evlist, struct reason *why)
{
    struct counter_set first = sets->model;

    first.cpu = host_first_cpu(first.env->host);
    return first.backend->check ? first.backend->check(&first, evlist, why) : 0;
}

int counters_check_engine(const struct counters *counters, struct reason *why)
{
    return check_sets(counters->machine.items[0], NULL, why);
}

static int check_events(const struct counters *counters, const struct vec *events, struct reason *why)
{
    AUTO_CLEAR struct vec listed = {0};

    evlist_list(&counters->evlist, &listed);

    size_t count = listed.count;
    vec_for_each (const struct event, event, events) {
        const struct evsel *evsel = evsels_find_on(&counters->evsels, event);
        const int error = event_check(event, why);

        if (error < 0)
            return error;
        count += !evsel || evsel->implied_by;
    }
    if (count > EVENT_LIMIT)
        return reason_set(why, -ENOSPC, "%zu events would be on, and the limit is %d; disable some", count,
                          EVENT_LIMIT);
    return 0;
}

/* Asks each back end that would get a new event. */
static int check_backends(struct counters *counters, const struct evlist *draft, struct reason *why)
{
    AUTO_CLEAR struct vec concerned = {0};
    int error = 0;

    vec_for_each (const struct evsel, evsel, &draft->evsels)
        if (!evsel->on)
            vec_include(&concerned, counters_machine_sets(counters, evsel->event));
    for (size_t i = 0; i < concerned.count && error == 0; i++)
        error = check_sets(concerned.items[i], draft, why);
    if (error < 0 || counters->paused)
        return error;

    counters->reconcile.release_at = 0;
    return tracepoint_refs_hold(&counters->tracepoint_refs, draft, &counters->env, why);
}

/* PAPI opens each event of an EventSet by itself. */
static int check_engine_groups(const struct counters *counters, const struct vec *evsels, struct reason *why)
{
    size_t on_pmu = 0;
    bool has_eventset = false;

    vec_for_each (const struct evsel, evsel, evsels) {
        if (!evsel_is_of_core_pmu(evsel))
            continue;
        on_pmu++;
        has_eventset =
            has_eventset || counters_machine_sets(counters, evsel->event)->model.backend != &perf_cpu_backend;
    }
    if (on_pmu > 1 && has_eventset)
        return reason_set(
            why, -EOPNOTSUPP,
            "the eventset engine cannot keep events on the PMU together; leave out the braces, or "
            "set engine = perf");
    return 0;
}

/* A copy of the evlist in which these evsels are last, and scheduled together. */
static int draft_evlist(struct counters *counters, const struct vec *evsels,
                        const struct selection *selection, struct evlist *draft, struct reason *why)
{
    const struct vec *braces = &selection->braces;
    struct vec groups = {0};
    int error = 0;

    evlist_copy(draft, &counters->evlist);
    evlist_append(draft, evsels);
    for (size_t i = 0; i < braces->count && error == 0; i++) {
        AUTO_CLEAR struct vec together = {0};

        evsels_get(&counters->evsels, braces->items[i], &together);
        error = check_engine_groups(counters, &together, why);
        if (error == 0 && together.count > 1)
            error = schedule_braces(draft, &together, &counters->env, why);
    }
    vec_for_each (const struct vec, events, &selection->groups)
        if (events->count <= TOGETHER_LIMIT)
            evsels_get(&counters->evsels, events, selection_add_set(&groups));
    if (error == 0)
        schedule_evsels(draft, evsels, &groups, &counters->env);
    selection_clear_sets(&groups);
    return error;
}

static void commit_evlist(struct counters *counters, const struct evlist *draft)
{
    evlist_clear(&counters->evlist);
    counters->evlist = *draft;
    vec_for_each (struct evsel, evsel, &draft->evsels) {
        evsel->started_in = evsel->on ? evsel->started_in : counters->request;
        evsel->on = true;
    }
    reconcile_apply(counters, false);
}

static int start_events(struct counters *counters, const struct selection *selection, bool leased,
                        struct reason *why)
{
    const struct vec *events = &selection->events;
    AUTO_CLEAR struct vec evsels = {0};
    AUTO_CLEAR struct vec causes = {0}; /* of the last of `evsels` */
    struct evlist draft;
    int error = check_events(counters, events, why);

    if (error < 0 || events->count + selection->braces.count == 0)
        return error;
    evsels_get(&counters->evsels, events, &evsels);
    if (!leased)
        implied_append(counters, &evsels, &causes);
    error = draft_evlist(counters, &evsels, selection, &draft, why);
    if (error == 0)
        error = limits_check(counters, (struct proposal){&draft, &counters->thresholds, NULL}, why);
    if (error == 0)
        error = check_backends(counters, &draft, why);
    if (error == 0) {
        const size_t named = evsels.count - causes.count;

        vec_for_each (struct evsel, evsel, &evsels) {
            evsel->leased = leased;
            evsel->is_stored = evsel->is_stored && evsel->on;
            evsel->last_fetch = 0;
            evsel->implied_by = evsel_index < named ? NULL : causes.items[evsel_index - named];
        }
        vec_for_each (const struct event, event, events)
            evsels_find(&counters->evsels, event)->named = event;
        commit_evlist(counters, &draft);
    } else {
        evlist_clear(&draft);
    }
    return error;
}

int counters_enable(struct counters *counters, const struct selection *selection, struct reason *why)
{
    return start_events(counters, selection, false, why);
}

int counters_enable_for_client(struct counters *counters, const struct selection *selection,
                               struct reason *why)
{
    AUTO_CLEAR struct vec off = {0};

    vec_for_each (const struct event, event, &selection->events)
        if (!evsels_find_on(&counters->evsels, event))
            vec_append(&off, event);
    return start_events(counters, &(struct selection){off, selection->braces, selection->groups}, true, why);
}

void counters_disable(struct counters *counters, const struct vec *events)
{
    vec_for_each (const struct event, event, events)
        if (evsels_find_on(&counters->evsels, event))
            evsels_find_on(&counters->evsels, event)->on = false;
    implied_drop(counters);
    evlist_remove_off(&counters->evlist);
    reconcile_apply(counters, false);
}

static void remove_threshold(struct counters *counters, struct threshold *threshold)
{
    sets_want(&threshold->sets, NULL);
    vec_remove(&counters->thresholds, threshold);
    vec_append(&counters->removed_thresholds, threshold);
}

static void zero_targets(const struct vec *targets)
{
    vec_for_each (struct target, target, targets) {
        sets_discard(&target->sets);
        counts_clear(&target->counts);
        target->start = START_SEEN;
    }
}

void counters_reset(struct counters *counters)
{
    AUTO_CLEAR struct vec processes = {0};

    while (counters->thresholds.count > 0)
        remove_threshold(counters, counters->thresholds.items[0]);
    vec_for_each (struct evsel, evsel, &counters->evlist.evsels)
        evsel->on = false;
    evlist_remove_off(&counters->evlist);

    vec_for_each (struct counter_sets, sets, &counters->machine)
        sets_discard(sets);
    counts_clear(&counters->counts);
    zero_targets(&counters->targets.live);
    zero_targets(&counters->targets.ended);
    perproc_list(&counters->perproc, &processes);
    zero_targets(&processes);
    if (counters->env.bpf)
        bpf_blocks_discard(counters->env.bpf);
    counters->targets.missed = counters->perproc.missed = 0;
    reconcile_apply(counters, false);
}

int counters_set_multiplex(struct counters *counters, bool multiplex, struct reason *why)
{
    struct evlist draft;

    if (!multiplex && counters->settings.multiplex) {
        const int error = limits_check_fit(counters, limits_present(counters), why);

        if (error < 0)
            return error;
        /* One group for all merges the counters that were open twice, and changes no count. */
        draft_evlist(counters, &counters->evlist.evsels, &(struct selection){0}, &draft, why);
        commit_evlist(counters, &draft);

        const int cpu = aggr_find_taking_turns(counters);
        if (cpu >= 0)
            return limits_explain_crowded(cpu, why);
    }
    counters->settings.multiplex = multiplex;
    return 0;
}

void counters_set_paused(struct counters *counters, bool paused)
{
    struct reason why;

    if (counters->paused == paused)
        return;
    /* No records tell of the processes in between. If this fails, opening their counters says so. */
    process_tree_scan(&counters->targets.tree, &why);
    counters->paused = paused;
    if (!paused)
        vec_for_each (struct evsel, evsel, &counters->evlist.evsels)
            evsel->started_in = counters->request;
    reconcile_apply(counters, false);
}

int counters_hold(struct counters *counters, const char *list, struct reason *why)
{
    const int error = holds_add(&counters->holds, list, &counters->env, why);

    reconcile_apply_holds(counters);
    return error;
}

int counters_release(struct counters *counters, const char *list, struct reason *why)
{
    const int error = holds_remove(&counters->holds, list, why);

    reconcile_apply_holds(counters);
    return error;
}

static int prepare_attach(struct counters *counters, struct attach_plan *plan, const char *list,
                          struct reason *why)
{
    int error = *list ? attribution_load(counters, why) : 0;

    if (error < 0)
        return error;
    reconcile_begin_change(counters);
    /* What was counted before is not theirs. */
    attribution_read_all(counters);
    error = attach_prepare(plan, &counters->targets, list, why);
    if (error == 0)
        error =
            limits_check(counters, (struct proposal){&counters->evlist, &counters->thresholds, plan}, why);
    if (error == 0)
        error = attach_join_families(plan, &counters->targets, why);
    if (error == 0 && plan->has_all_processes)
        error = attribution_start_perproc(counters, why);
    return error;
}

int counters_attach(struct counters *counters, const char *list, bool must_exist, struct reason *why)
{
    const struct counter_sets *cores = counters->machine.items[0];
    struct attach_plan plan = {.must_exist = must_exist,
                               .counts_cgroups = cores->model.backend == &perf_cpu_backend};
    const int error = prepare_attach(counters, &plan, list, why);

    if (error < 0)
        attach_cancel(&plan, &counters->targets);
    else
        attach_commit(&plan, &counters->targets);
    attribution_apply(counters);
    reconcile_apply(counters, true);
    return error;
}

int counters_detach(struct counters *counters, const char *list, bool exact, struct reason *why)
{
    bool all_processes = counters->perproc.is_on;

    attribution_read_all(counters);

    const int error = attach_remove(&counters->targets, list, exact, &all_processes, why);
    if (!all_processes)
        perproc_stop(&counters->perproc, counters->env.bpf);
    attribution_apply(counters);
    reconcile_apply(counters, true);
    return error;
}

static int check_thresholds(struct counters *counters, const struct vec *events, const uint64_t *periods,
                            struct reason *why)
{
    struct threshold added[2 * THRESHOLD_LIMIT];
    AUTO_CLEAR struct vec draft = {0};

    if (events->count > COUNT_OF(added))
        return reason_set(why, -ENOSPC, "the list has %zu thresholds, and the limit is %d", events->count,
                          THRESHOLD_LIMIT);
    vec_append_all(&draft, &counters->thresholds);
    vec_for_each (const struct event, event, events) {
        vec_remove(&draft, counters_find_threshold(counters, event));
        if (periods[event_index] == 0)
            continue;

        const int error = threshold_check(event, periods[event_index], counters->env.host, why);
        if (error < 0)
            return error;
        added[event_index].event = event;
        vec_append(&draft, &added[event_index]);
    }
    if (draft.count > THRESHOLD_LIMIT)
        return reason_set(why, -ENOSPC, "%zu events would have a threshold, and the limit is %d", draft.count,
                          THRESHOLD_LIMIT);
    return limits_check(counters, (struct proposal){&counters->evlist, &draft, NULL}, why);
}

int counters_set_thresholds(struct counters *counters, const struct vec *events, const uint64_t *periods,
                            struct reason *why)
{
    const int error = check_thresholds(counters, events, periods, why);

    if (error < 0)
        return error;
    vec_for_each (const struct event, event, events) {
        if (!counters_find_threshold(counters, event) && periods[event_index] > 0)
            vec_append(&counters->thresholds, threshold_new(&counters->env, event, ++counters->last_serial));

        struct threshold *threshold = counters_find_threshold(counters, event);
        if (periods[event_index] > 0)
            threshold->period = periods[event_index];
        else if (threshold)
            remove_threshold(counters, threshold);
    }
    reconcile_apply(counters, false);
    return 0;
}

void counters_renew(struct counters *counters, const struct vec *events)
{
    const uint64_t now = clock_now();

    vec_for_each (const struct event, event, events)
        if (evsels_find_on(&counters->evsels, event))
            evsels_find_on(&counters->evsels, event)->last_fetch = now;
}

int counters_lease(struct counters *counters, const struct vec *events, struct reason *why)
{
    AUTO_CLEAR struct vec off = {0};
    size_t leases = 0;

    if (counters->settings.lease_seconds == 0 || counters->paused)
        return 0;
    vec_for_each (const struct evsel, evsel, &counters->evlist.evsels)
        leases += evsel->leased && evsel->clients == 0;
    vec_for_each (const struct event, event, events)
        if (!event->refusal && !evsels_find_on(&counters->evsels, event) && leases + off.count <= LEASE_LIMIT)
            vec_include(&off, event);

    const int error = leases + off.count > LEASE_LIMIT
                          ? reason_set(why, -E2BIG, "a fetch starts at most %d events", LEASE_LIMIT)
                          : start_events(counters, &(struct selection){.events = off}, true, why);
    counters_renew(counters, &off);
    return error;
}
