#include "stat/reconcile.h"

#include <malloc.h>
#include <sys/epoll.h>

#include "stat/aggr.h"
#include "stat/attribution.h"
#include "stat/limits.h"
#include "stat/process_groups.h"
#include "stat/sets.h"
#include "stat/stalls.h"
#include "stat/watch.h"
#include "sys/hotplug.h"

/* pmcd drops an agent that takes 5 s over a request. A fetch can use all four of these. */
#define IDLE_BUDGET (10 * MILLISECOND)
#define CATCH_UP_BUDGET (100 * MILLISECOND)
#define CHANGE_BUDGET SECOND
#define READ_BUDGET (2500 * MILLISECOND)

/* What the kernel or another program frees is not announced. */
#define LONGEST_RETRY_DELAY (8 * SECOND)
/* Between two slow closes of a tracepoint, so that requests get through. */
#define RELEASE_DELAY (20 * MILLISECOND)
/* After taking overflow records, others may gather, so that the agent wakes at most 200 times a second. */
#define RINGS_QUIET (5 * MILLISECOND)

static bool has_time(const struct backend_env *env)
{
    return clock_now() <= ((const struct counters *)env)->reconcile.deadline;
}

void reconcile_start(struct counters *counters)
{
    counters->env.has_time = has_time;
    counters->reconcile = (struct reconcile){.retry_at = NEVER, .stall_check_at = NEVER};
    hotplug_was_suspended(&counters->reconcile.suspended);
}

static const struct evlist *wanted_of(const struct counters *counters, const struct counter_set *model)
{
    vec_for_each (const struct evsel, evsel, &counters->evlist.evsels)
        if (evsel->counting_since > 0 && backend_takes(model, evsel->event))
            return model->process ? &counters->of_processes : &counters->evlist;
    return NULL;
}

static void decide_wanted(struct counters *counters)
{
    const struct evlist *of_processes = NULL;

    if (counters->targets.tree.processes.count > 0 &&
        counters->reconcile.processes_version != counters->version) {
        process_groups_make(&counters->of_processes, &counters->evlist, &counters->env);
        counters->reconcile.processes_version = counters->version;
    }
    limits_give_room(counters);
    vec_for_each (struct counter_sets, sets, &counters->machine)
        sets_want(sets, wanted_of(counters, &sets->model));
    vec_for_each (struct threshold, threshold, &counters->thresholds)
        sets_want(&threshold->sets, counters->paused || counters_hold_threshold(counters, threshold)
                                        ? NULL
                                        : &counters->evlist);
    vec_for_each (struct target, target, &counters->targets.live) {
        sets_want(&target->sets,
                  target->has_room && !target->uses_bpf ? wanted_of(counters, &target->sets.model) : NULL);
        of_processes = target->process && target->sets.wanted ? target->sets.wanted : of_processes;
    }
    sets_want(&counters->targets.tree.records.sets, of_processes);
    counters->targets.has_changed = false;
    counters->reconcile.pending = true;
}

/* Returns whether another try could help anything. With `marks`, it has those sets updated. */
static bool find_failures(struct counters *counters, const struct vec *all, bool marks)
{
    bool can_help = counters->targets.needs_search;

    vec_for_each (const struct target, target, &counters->targets.live)
        can_help = can_help || !target->has_room;
    vec_for_each (struct counter_sets, sets, all) {
        table_for_each (struct counter_set, set, &sets->by_cpu) {
            if (set->error == 0 || set->error == -ECANCELED)
                continue;
            can_help = true;
            if (marks)
                set->pending = sets->pending = true;
        }
    }
    return can_help;
}

static void retry(struct counters *counters)
{
    struct reconcile *reconcile = &counters->reconcile;
    AUTO_CLEAR struct vec all = {0};

    counters_all_sets(counters, &all);
    find_failures(counters, &all, true);
    /* A process that had no room may have fewer threads by now. */
    if (reconcile->retry_delay > 0)
        process_tree_scan(&counters->targets.tree, &(struct reason){""});
    if (counters->targets.needs_search)
        watch_search(&counters->targets);
    decide_wanted(counters);
    reconcile->retry_at = NEVER;
    reconcile->retry_delay = MIN(MAX(2 * reconcile->retry_delay, SECOND), LONGEST_RETRY_DELAY);
}

static void free_removed_thresholds(struct counters *counters)
{
    if (counters->removed_thresholds.count == 0)
        return;
    vec_for_each (struct threshold, threshold, &counters->removed_thresholds)
        threshold_free(threshold);
    counters->removed_thresholds.count = 0;
    /* Their backlogs, and the arrays that took them to clients, lay between blocks that stay. */
    malloc_trim(0);
}

/* The first retry after a change comes at once, as the change may have freed what another set lacked. */
static void update_all(struct counters *counters)
{
    struct reconcile *reconcile = &counters->reconcile;
    AUTO_CLEAR struct vec all = {0};
    struct reason why;

    if (!counters->paused)
        tracepoint_refs_hold(&counters->tracepoint_refs, &counters->evlist, &counters->env, &why);
    counters_all_sets(counters, &all);
    reconcile->pending = false;
    vec_for_each (struct counter_sets, sets, &all)
        reconcile->pending = reconcile->pending || (sets->pending && !sets_update(sets));
    vec_for_each (struct target, target, &counters->targets.live)
        if (target->start == START_UNKNOWN && target->has_room && !target->sets.pending)
            target_check_start(target);
    counters->env.round++;
    counters->problems_version++;

    if (!reconcile->pending) {
        reconcile->retry_at =
            find_failures(counters, &all, false) ? clock_now() + reconcile->retry_delay : NEVER;
        reconcile->stall_check_at = clock_now() + stalls_patience(counters);
        free_removed_thresholds(counters);
    }
}

static void run(struct counters *counters)
{
    struct reconcile *reconcile = &counters->reconcile;

    if (counters->targets.has_changed) {
        reconcile->retry_delay = 0;
        decide_wanted(counters);
    }
    while ((reconcile->pending || reconcile->retry_at != NEVER) && has_time(&counters->env)) {
        if (!reconcile->pending && reconcile->retry_at > clock_now())
            return;
        if (!reconcile->pending)
            retry(counters);
        update_all(counters);
    }
}

static void note_what_counts(struct counters *counters)
{
    const uint64_t now = MAX(clock_now(), 1);

    table_for_each (struct evsel, evsel, &counters->evsels.by_index) {
        if (counters->paused || !backend_keeps(&counters->env, evsel))
            evsel->counting_since = 0;
        else if (evsel->counting_since == 0)
            evsel->counting_since = now;
    }
}

/* After the evlist, the thresholds or the CPUs have changed. The sets on `reopened` CPUs start anew. */
static void note_change(struct counters *counters, const struct cpu_list *reopened)
{
    AUTO_CLEAR struct vec all = {0};

    counters_all_sets(counters, &all);
    vec_for_each (struct counter_sets, sets, &all)
        sets_reopen(sets, reopened);
    note_what_counts(counters);
    counters->cost = limits_cost(&counters->evlist, counters->env.host);
    counters->version++;
    counters->targets.has_changed = true;
    counters->reconcile.release_at = 0;
}

static const struct cpu_list no_cpus;

void reconcile_apply(struct counters *counters, bool only_targets)
{
    if (!only_targets)
        note_change(counters, &no_cpus);
    run(counters);
}

static void follow_holds(struct counters *counters)
{
    if (counters->env.is_held == (counters->holds.all.count > 0))
        return;
    /* As at a pause, no records may tell of the processes in between. */
    process_tree_scan(&counters->targets.tree, &(struct reason){""});
    counters->env.is_held = !counters->env.is_held;
    counters->request++;
    vec_for_each (struct evsel, evsel, &counters->evlist.evsels)
        if (!counters->env.is_held && evsel_is_of_core_pmu(evsel))
            evsel->started_in = counters->request;
    note_change(counters, &no_cpus);
}

void reconcile_apply_holds(struct counters *counters)
{
    follow_holds(counters);
    run(counters);
}

void reconcile_note_cpus(struct counters *counters, const struct cpu_list *cpus)
{
    host_refresh(counters->env.host);
    host_refresh_pmus(counters->env.host);
    note_change(counters, cpus);
}

static void split_stalled_groups(struct counters *counters)
{
    counters->env.round += counters->reconcile.stall_check_at > 0;

    const struct stalls stalls = stalls_split(counters);
    counters->reconcile.stall_check_at = stalls.check_again_at;
    if (stalls.of_machine)
        note_change(counters, &no_cpus);
    vec_for_each (struct target, target, &counters->targets.live) {
        if (stalls.of_processes && target->process) {
            sets_mark(&target->sets);
            counters->reconcile.pending = true;
        }
    }
}

/* Returns when the next lease ends. */
static uint64_t end_leases(struct counters *counters, uint64_t now)
{
    uint64_t next = NEVER;
    bool has_ended = false;

    vec_for_each (struct evsel, evsel, &counters->evlist.evsels) {
        const uint64_t end = counters_lease_end(counters, evsel);

        evsel->on = end > now;
        has_ended = has_ended || !evsel->on;
        next = evsel->on ? MIN(next, end) : next;
    }
    if (has_ended) {
        evlist_remove_off(&counters->evlist);
        note_change(counters, &no_cpus);
    }
    return next;
}

/* Returns when a threshold needs it again. */
static uint64_t drain_thresholds(struct counters *counters, uint64_t now)
{
    uint64_t next = NEVER;

    vec_for_each (struct threshold, threshold, &counters->thresholds) {
        if (threshold_drain(threshold, now))
            counters->reconcile.rings_quiet_until = now + RINGS_QUIET;
        next = threshold->throttled ? MIN(next, threshold->second_ends_at) : next;
    }
    return counters->reconcile.rings_quiet_until > now ? MIN(next, counters->reconcile.rings_quiet_until)
                                                       : next;
}

/* Returns when the next of the machine's EventSets asks for an update. */
static uint64_t mark_due_components(struct counters *counters, uint64_t now)
{
    uint64_t next = NEVER;

    vec_for_each (struct counter_sets, sets, &counters->machine) {
        struct counter_set *set = table_get(&sets->by_cpu, 0);

        if (set && set->update_at > 0)
            next = MIN(next, set->update_at);
        if (set && set->update_at > 0 && set->update_at <= now)
            set->pending = sets->pending = counters->reconcile.pending = true;
    }
    return next;
}

/* Returns when something is due again. */
static uint64_t catch_up(struct counters *counters, uint64_t now)
{
    struct reconcile *reconcile = &counters->reconcile;

    if (counters->stopped_cpus.end > 0) {
        reconcile_note_cpus(counters, &counters->stopped_cpus);
        counters->stopped_cpus = no_cpus;
    }
    attribution_take_news(counters);
    watch_drain(&counters->targets);

    const uint64_t for_holds = holds_expire(&counters->holds, now);
    follow_holds(counters);

    uint64_t next = end_leases(counters, now);
    const uint64_t for_thresholds = drain_thresholds(counters, now);
    mark_due_components(counters, now);
    run(counters);
    attribution_trim(counters);

    if (!reconcile->pending && (counters->is_starved || reconcile->stall_check_at <= now))
        split_stalled_groups(counters);
    counters->is_starved = false;

    const uint64_t for_components = mark_due_components(counters, now);
    const uint64_t for_targets = targets_expire(&counters->targets, now);
    const uint64_t for_processes = perproc_expire(&counters->perproc, now);
    const uint64_t for_ended = MIN(for_targets, for_processes);
    next = MIN(MIN(next, for_thresholds), MIN(for_components, for_ended));
    next = MIN(MIN(next, for_holds), MIN(reconcile->retry_at, reconcile->stall_check_at));
    return reconcile->pending || counters->targets.has_changed || counters->targets.tree.has_news ? now
                                                                                                  : next;
}

/* Returns when to release the next. It waits until the counters are closed, or it would not be the last. */
static uint64_t release_tracepoint(struct counters *counters, uint64_t now)
{
    struct reconcile *reconcile = &counters->reconcile;

    if (!reconcile->pending && reconcile->release_at <= now)
        reconcile->release_at = tracepoint_refs_release_one(&counters->tracepoint_refs,
                                                            counters->paused ? NULL : &counters->evlist)
                                    ? clock_now() + RELEASE_DELAY
                                    : NEVER;
    return reconcile->release_at;
}

void reconcile_check_suspend(struct counters *counters)
{
    if (hotplug_was_suspended(&counters->reconcile.suspended))
        cpu_list_fill(&counters->stopped_cpus);
}

void reconcile_begin_request(struct counters *counters)
{
    const uint64_t now = clock_now();

    counters->request++;
    counters->reconcile.deadline = now + CATCH_UP_BUDGET;
    reconcile_check_suspend(counters);
    if (host_refresh(counters->env.host))
        note_change(counters, &no_cpus);
    catch_up(counters, now);
    counters->reconcile.deadline += CHANGE_BUDGET;
}

void reconcile_begin_change(struct counters *counters)
{
    counters->reconcile.deadline = clock_now() + CHANGE_BUDGET;
}

void reconcile_begin_reading(struct counters *counters)
{
    counters->env.round++;
    counters->reconcile.deadline = clock_now() + READ_BUDGET;
}

uint64_t reconcile_idle(struct counters *counters)
{
    const uint64_t now = clock_now();
    struct epoll_event woken;

    counters->reconcile.deadline = now + IDLE_BUDGET;

    const uint64_t next = catch_up(counters, now);
    const uint64_t for_tracepoints = release_tracepoint(counters, now);
    /* A ring reports that it is readable only once. This clears the reports of those just drained. */
    if (counters->thresholds.count > 0)
        epoll_wait(counters->env.rings_fd, &woken, 1, 0);
    return MIN(next, for_tracepoints);
}

void reconcile_watch(const struct counters *counters, int fds[RECONCILE_WATCH_COUNT])
{
    const struct targets *targets = &counters->targets;
    const bool has_rings = counters->thresholds.count > 0 || targets->tree.records.sets.wanted;

    fds[0] = targets->live.count > 0 || targets->cgroups ? targets->epoll_fd : -1;
    fds[1] = has_rings && counters->reconcile.rings_quiet_until <= clock_now() ? counters->env.rings_fd : -1;
    fds[2] = counters->env.bpf ? counters->env.bpf->programs->records_fd : -1;
    fds[3] = counters->holds.all.count > 0 ? counters->holds.epoll_fd : -1;
}

void reconcile_close_all(struct counters *counters)
{
    AUTO_CLEAR struct vec all = {0};

    counters->reconcile.deadline = NEVER;
    attribution_unload(counters);
    counters_all_sets(counters, &all);
    vec_for_each (struct counter_sets, sets, &all) {
        sets_want(sets, NULL);
        sets_update(sets);
    }
}
