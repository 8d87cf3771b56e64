#include "stat/control.h"

#include "stat/aggr.h"
#include "stat/faults.h"
#include "stat/implied.h"
#include "stat/limits.h"
#include "stat/reconcile.h"
#include "stat/schedule.h"
#include "backend/sets.h"
#include "target/detach.h"
#include "target/waits.h"

/* A group with more events than this fits no PMU. */
enum {
    TOGETHER_LIMIT = 32
};

static int check_sets(const struct sets *sets, const struct evlist *evlist, struct reason *why)
{
    struct counter_set first = sets->model;

    first.cpu = host_first_cpu(first.env->host);
    return first.backend->check ? first.backend->check(&first, evlist, why) : 0;
}

int collector_check_engine(const struct collector *collector, struct reason *why)
{
    return check_sets(collector->machine.items[0], NULL, why);
}

static int check_events(const struct collector *collector, const struct vec *events, struct reason *why)
{
    AUTO_CLEAR struct vec listed = {0};

    evlist_list(&collector->evlist, &listed);

    size_t count = listed.count;
    vec_for_each (const struct event, event, events) {
        const struct evsel *evsel = evsels_find_on(&collector->evsels, event);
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
static int check_backends(struct collector *collector, const struct evlist *draft, struct reason *why)
{
    AUTO_CLEAR struct vec concerned = {0};
    int error = 0;

    vec_for_each (const struct evsel, evsel, &draft->evsels)
        if (!evsel->on)
            vec_include(&concerned, collector_machine_sets(collector, evsel->event));
    for (size_t i = 0; i < concerned.count && error == 0; i++)
        error = check_sets(concerned.items[i], draft, why);
    if (error < 0 || collector->paused)
        return error;

    collector->reconcile.release_at = 0;
    return tracepoint_refs_hold(&collector->tracepoint_refs, draft, &collector->env, why);
}

/* PAPI opens each event of an EventSet by itself. */
static int check_engine_groups(const struct collector *collector, const struct vec *evsels,
                               struct reason *why)
{
    size_t on_pmu = 0;
    bool has_eventset = false;

    vec_for_each (const struct evsel, evsel, evsels) {
        if (!evsel_is_of_core_pmu(evsel))
            continue;
        on_pmu++;
        has_eventset = has_eventset ||
                       collector_machine_sets(collector, evsel->event)->model.backend != &perf_cpu_backend;
    }
    if (on_pmu > 1 && has_eventset)
        return reason_set(
            why, -EOPNOTSUPP,
            "the eventset engine cannot keep events on the PMU together; leave out the braces, or "
            "set engine = perf");
    return 0;
}

/* A copy of the evlist in which these evsels are last, and scheduled together. */
static int draft_evlist(struct collector *collector, const struct vec *evsels,
                        const struct selection *selection, struct evlist *draft, struct reason *why)
{
    const struct vec *braces = &selection->braces;
    struct vec groups = {0};
    int error = 0;

    evlist_copy(draft, &collector->evlist);
    evlist_append(draft, evsels);
    for (size_t i = 0; i < braces->count && error == 0; i++) {
        AUTO_CLEAR struct vec together = {0};

        evsels_get(&collector->evsels, braces->items[i], &together);
        error = check_engine_groups(collector, &together, why);
        if (error == 0 && together.count > 1)
            error = schedule_braces(draft, &together, &collector->env, why);
    }
    vec_for_each (const struct vec, events, &selection->groups)
        if (events->count <= TOGETHER_LIMIT)
            evsels_get(&collector->evsels, events, selection_add_set(&groups));
    if (error == 0)
        schedule_evsels(draft, evsels, &groups, &collector->env);
    selection_clear_sets(&groups);
    return error;
}

static void commit_evlist(struct collector *collector, const struct evlist *draft)
{
    evlist_clear(&collector->evlist);
    collector->evlist = *draft;
    vec_for_each (struct evsel, evsel, &draft->evsels) {
        evsel->started_in = evsel->on ? evsel->started_in : collector->request;
        evsel->on = true;
    }
    reconcile_apply(collector, false);
}

static int check_draft(struct collector *collector, const struct evlist *draft, struct reason *why)
{
    const int error = limits_check(collector, (struct proposal){draft, &collector->thresholds, NULL}, why);

    return error < 0 ? error : check_backends(collector, draft, why);
}

enum term {
    TERM_LASTING,
    TERM_LEASED,
    TERM_OF_USER, /* leased too */
};

static int start_events(struct collector *collector, const struct selection *selection, enum term term,
                        struct reason *why)
{
    const bool leased = term != TERM_LASTING;
    const struct vec *events = &selection->events;
    AUTO_CLEAR struct vec evsels = {0};
    AUTO_CLEAR struct vec causes = {0}; /* of the last of `evsels` */
    struct evlist draft;
    int error = check_events(collector, events, why);

    if (error < 0 || events->count + selection->braces.count == 0)
        return error;
    evsels_get(&collector->evsels, events, &evsels);
    if (!leased)
        implied_append(collector, &evsels, &causes);
    error = draft_evlist(collector, &evsels, selection, &draft, why);
    if (error == 0 && term == TERM_OF_USER)
        error = limits_check_users_groups(collector, &draft, why);
    if (error == 0)
        error = check_draft(collector, &draft, why);
    if (error < 0) {
        evlist_clear(&draft);
        return error;
    }

    const size_t named = evsels.count - causes.count;
    vec_for_each (struct evsel, evsel, &evsels) {
        evsel->leased = leased;
        evsel->is_private = false;
        evsel->is_stored = evsel->is_stored && evsel->on;
        evsel->last_fetch = 0;
        evsel->implied_by = evsel_index < named ? NULL : causes.items[evsel_index - named];
    }
    vec_for_each (const struct event, event, events)
        evsels_find(&collector->evsels, event)->named = event;
    commit_evlist(collector, &draft);
    return 0;
}

int collector_enable(struct collector *collector, const struct selection *selection, struct reason *why)
{
    return start_events(collector, selection, TERM_LASTING, why);
}

int collector_enable_for_client(struct collector *collector, const struct selection *selection, bool is_user,
                                struct reason *why)
{
    AUTO_CLEAR struct vec off = {0};

    vec_for_each (const struct event, event, &selection->events)
        if (!evsels_find_on(&collector->evsels, event))
            vec_append(&off, event);

    const int error = start_events(collector, &(struct selection){off, selection->braces, selection->groups},
                                   is_user ? TERM_OF_USER : TERM_LEASED, why);
    for (size_t i = 0; i < off.count && error == 0; i++)
        evsels_find(&collector->evsels, off.items[i])->is_private = true;
    return error;
}

void collector_disable(struct collector *collector, const struct vec *events)
{
    vec_for_each (const struct event, event, events)
        if (evsels_find_on(&collector->evsels, event))
            evsels_find_on(&collector->evsels, event)->on = false;
    implied_drop(collector);
    evlist_remove_off(&collector->evlist);
    reconcile_apply(collector, false);
}

static void remove_threshold(struct collector *collector, struct threshold *threshold)
{
    sets_want(&threshold->sets, NULL);
    vec_remove(&collector->thresholds, threshold);
    vec_append(&collector->removed_thresholds, threshold);
}

static void zero_targets(struct collector *collector, const struct target_list *list)
{
    struct target *target;

    TAILQ_FOREACH (target, list, link) {
        collector_zero_target(collector, target);
        target->start = START_SEEN;
        target->has_gap = false;
        waits_zero(target);
        if (target->is_live)
            target_begin(target, clock_now());
    }
}

void collector_reset(struct collector *collector)
{
    struct targets *targets = &collector->targets;

    while (collector->thresholds.count > 0)
        remove_threshold(collector, collector->thresholds.items[0]);
    vec_for_each (struct evsel, evsel, &collector->evlist.evsels)
        evsel->on = false;
    evlist_remove_off(&collector->evlist);

    vec_for_each (struct sets, sets, &collector->machine)
        sets_discard(sets);
    counts_clear(&collector->counts);
    faults_clear(collector);
    attributions_for_each (attribution, targets)
        attribution->ops->discard(attribution);
    for (const struct pool *pool = targets->pools; pool < targets->pools + POOL_COUNT; pool++) {
        zero_targets(collector, &pool->live);
        zero_targets(collector, &pool->ended);
    }
    targets->missed = 0;
    targets->waits.due_at = 0;
    reconcile_apply(collector, false);
}

int collector_set_multiplex(struct collector *collector, bool multiplex, struct reason *why)
{
    struct evlist draft;

    if (!multiplex && collector->settings.multiplex) {
        const int error = limits_check_fit(collector, limits_present(collector), why);

        if (error < 0)
            return error;
        /* One group for all merges the counters that were open twice, and changes no count. */
        draft_evlist(collector, &collector->evlist.evsels, &(struct selection){0}, &draft, why);
        commit_evlist(collector, &draft);

        const int cpu = aggr_find_taking_turns(collector);
        if (cpu >= 0)
            return limits_explain_crowded(cpu, why);
    }
    collector->settings.multiplex = multiplex;
    return 0;
}

void collector_set_paused(struct collector *collector, bool paused)
{
    struct reason why;

    if (collector->paused == paused)
        return;
    /* No records tell of the processes in between. If this fails, opening their counters says so. */
    targets_survey(&collector->targets, &why);
    collector->paused = paused;
    if (!paused)
        vec_for_each (struct evsel, evsel, &collector->evlist.evsels)
            evsel->started_in = collector->request;
    reconcile_apply(collector, false);
}

int collector_hold(struct collector *collector, const char *list, struct reason *why)
{
    const int error = holds_add(&collector->holds, list, &collector->env, why);

    reconcile_apply_holds(collector);
    return error;
}

int collector_release(struct collector *collector, const char *list, struct reason *why)
{
    const int error = holds_remove(&collector->holds, list, why);

    reconcile_apply_holds(collector);
    return error;
}

static int attach(struct collector *collector, struct attach_plan *plan, const char *list, struct reason *why)
{
    int error = attach_prepare(plan, &collector->targets, list, why);

    if (error < 0)
        return error;
    /* Getting an attribution ready cannot be cut short. */
    if (plan->is_strict)
        reconcile_begin_change(collector);
    else
        reconcile_begin_step(collector);
    error = attach_find(plan, &collector->targets, why);
    if (error < 0)
        return error;
    error = limits_check(collector, (struct proposal){&collector->evlist, &collector->thresholds, plan}, why);
    return error < 0 ? error : attach_commit(plan, &collector->targets, why);
}

int collector_attach(struct collector *collector, const char *list, enum asker asker, bool is_strict,
                     struct vec *words, struct reason *why)
{
    struct attach_plan plan = {.asker = asker, .is_strict = is_strict};
    const int error = attach(collector, &plan, list, why);

    if (error == 0 && words)
        text_append_copies(words, &plan.words);
    attach_finish(&plan, &collector->targets);
    reconcile_apply(collector, true);
    return error;
}

int collector_detach(struct collector *collector, const char *list, bool exact, struct reason *why)
{
    const int error = detach_list(&collector->targets, list, exact, why);

    reconcile_apply(collector, true);
    return error;
}

static int check_thresholds(struct collector *collector, const struct vec *events, const uint64_t *periods,
                            struct reason *why)
{
    struct threshold added[2 * THRESHOLD_LIMIT];
    AUTO_CLEAR struct vec draft = {0};

    if (events->count > COUNT_OF(added))
        return reason_set(why, -ENOSPC, "the list has %zu thresholds, and the limit is %d", events->count,
                          THRESHOLD_LIMIT);
    vec_append_all(&draft, &collector->thresholds);
    vec_for_each (const struct event, event, events) {
        vec_remove(&draft, collector_find_threshold(collector, event));
        if (periods[event_index] == 0)
            continue;

        const int error = threshold_check(event, periods[event_index], collector->env.host, why);
        if (error < 0)
            return error;
        added[event_index].event = event;
        vec_append(&draft, &added[event_index]);
    }
    if (draft.count > THRESHOLD_LIMIT)
        return reason_set(why, -ENOSPC, "%zu events would have a threshold, and the limit is %d", draft.count,
                          THRESHOLD_LIMIT);
    return limits_check(collector, (struct proposal){&collector->evlist, &draft, NULL}, why);
}

int collector_set_thresholds(struct collector *collector, const struct vec *events, const uint64_t *periods,
                             struct reason *why)
{
    const int error = check_thresholds(collector, events, periods, why);

    if (error < 0)
        return error;
    vec_for_each (const struct event, event, events) {
        if (!collector_find_threshold(collector, event) && periods[event_index] > 0)
            vec_append(&collector->thresholds,
                       threshold_new(&collector->env, event, ++collector->last_serial));

        struct threshold *threshold = collector_find_threshold(collector, event);
        if (periods[event_index] > 0)
            threshold->period = periods[event_index];
        else if (threshold)
            remove_threshold(collector, threshold);
    }
    reconcile_apply(collector, false);
    return 0;
}

void collector_renew(struct collector *collector, const struct vec *events)
{
    const uint64_t now = clock_now();

    vec_for_each (const struct event, event, events)
        if (evsels_find_on(&collector->evsels, event))
            evsels_find_on(&collector->evsels, event)->last_fetch = now;
}

int collector_lease(struct collector *collector, const struct vec *events, struct reason *why)
{
    AUTO_CLEAR struct vec off = {0};
    size_t leases = 0;

    if (collector->settings.lease_seconds == 0 || collector->paused)
        return 0;
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels)
        leases += evsel->leased && evsel->clients == 0;
    vec_for_each (const struct event, event, events)
        if (!event->refusal && !evsels_find_on(&collector->evsels, event) &&
            leases + off.count <= LEASE_LIMIT)
            vec_include(&off, event);

    if (off.count == 0)
        return 0;

    const int error = leases + off.count > LEASE_LIMIT
                          ? reason_set(why, -E2BIG, "a fetch starts at most %d events", LEASE_LIMIT)
                          : start_events(collector, &(struct selection){.events = off}, TERM_LEASED, why);
    collector_renew(collector, &off);
    return error;
}
