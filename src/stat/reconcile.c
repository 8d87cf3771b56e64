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
    return clock_now() <= ((const struct collector *)env)->reconcile.deadline;
}

void reconcile_start(struct collector *collector)
{
    collector->env.has_time = has_time;
    collector->reconcile = (struct reconcile){.retry_at = NEVER, .stall_check_at = NEVER};
    hotplug_was_suspended(&collector->reconcile.suspended);
}

static const struct evlist *wanted_of(const struct collector *collector, const struct counter_set *model)
{
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels)
        if (evsel->counting_since > 0 && backend_takes(model, evsel->event))
            return model->process ? &collector->of_processes : &collector->evlist;
    return NULL;
}

static void decide_wanted(struct collector *collector)
{
    const struct evlist *of_processes = NULL;

    if (collector->targets.tree.processes.count > 0 &&
        collector->reconcile.processes_version != collector->version) {
        process_groups_make(&collector->of_processes, &collector->evlist, &collector->env);
        collector->reconcile.processes_version = collector->version;
    }
    limits_give_room(collector);
    vec_for_each (struct sets, sets, &collector->machine)
        sets_want(sets, wanted_of(collector, &sets->model));
    vec_for_each (struct threshold, threshold, &collector->thresholds)
        sets_want(&threshold->sets, collector->paused || collector_hold_threshold(collector, threshold)
                                        ? NULL
                                        : &collector->evlist);
    vec_for_each (struct target, target, &collector->targets.live) {
        sets_want(&target->sets,
                  target->has_room && !target->uses_bpf ? wanted_of(collector, &target->sets.model) : NULL);
        of_processes = target->process && target->sets.wanted ? target->sets.wanted : of_processes;
    }
    sets_want(&collector->targets.tree.records.sets, of_processes);
    collector->targets.has_changed = false;
    collector->reconcile.pending = true;
}

/* Returns whether another try could help anything. With `marks`, it has those sets updated. */
static bool find_failures(struct collector *collector, const struct vec *all, bool marks)
{
    bool can_help = collector->targets.needs_search;

    vec_for_each (const struct target, target, &collector->targets.live)
        can_help = can_help || !target->has_room;
    vec_for_each (struct sets, sets, all) {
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

static void retry(struct collector *collector)
{
    struct reconcile *reconcile = &collector->reconcile;
    AUTO_CLEAR struct vec all = {0};

    collector_all_sets(collector, &all);
    find_failures(collector, &all, true);
    /* A process that had no room may have fewer threads by now. */
    if (reconcile->retry_delay > 0)
        process_tree_scan(&collector->targets.tree, &(struct reason){""});
    if (collector->targets.needs_search)
        watch_search(&collector->targets);
    decide_wanted(collector);
    reconcile->retry_at = NEVER;
    reconcile->retry_delay = MIN(MAX(2 * reconcile->retry_delay, SECOND), LONGEST_RETRY_DELAY);
}

static void free_removed_thresholds(struct collector *collector)
{
    if (collector->removed_thresholds.count == 0)
        return;
    vec_for_each (struct threshold, threshold, &collector->removed_thresholds)
        threshold_free(threshold);
    collector->removed_thresholds.count = 0;
    /* Their backlogs, and the arrays that took them to clients, lay between blocks that stay. */
    malloc_trim(0);
}

/* The first retry after a change comes at once, as the change may have freed what another set lacked. */
static void update_all(struct collector *collector)
{
    struct reconcile *reconcile = &collector->reconcile;
    AUTO_CLEAR struct vec all = {0};
    struct reason why;

    if (!collector->paused)
        tracepoint_refs_hold(&collector->tracepoint_refs, &collector->evlist, &collector->env, &why);
    collector_all_sets(collector, &all);
    reconcile->pending = false;
    vec_for_each (struct sets, sets, &all)
        reconcile->pending = reconcile->pending || (sets->pending && !sets_update(sets));
    vec_for_each (struct target, target, &collector->targets.live)
        if (target->start == START_UNKNOWN && target->has_room && !target->sets.pending)
            target_check_start(target);
    collector->env.generation++;
    collector->problems_version++;

    if (!reconcile->pending) {
        reconcile->retry_at =
            find_failures(collector, &all, false) ? clock_now() + reconcile->retry_delay : NEVER;
        reconcile->stall_check_at = clock_now() + stalls_patience(collector);
        free_removed_thresholds(collector);
    }
}

static void run(struct collector *collector)
{
    struct reconcile *reconcile = &collector->reconcile;

    if (collector->targets.has_changed) {
        reconcile->retry_delay = 0;
        decide_wanted(collector);
    }
    while ((reconcile->pending || reconcile->retry_at != NEVER) && has_time(&collector->env)) {
        if (!reconcile->pending && reconcile->retry_at > clock_now())
            return;
        if (!reconcile->pending)
            retry(collector);
        update_all(collector);
    }
}

static void note_what_counts(struct collector *collector)
{
    const uint64_t now = MAX(clock_now(), 1);

    table_for_each (struct evsel, evsel, &collector->evsels.by_index) {
        if (collector->paused || !backend_keeps(&collector->env, evsel))
            evsel->counting_since = 0;
        else if (evsel->counting_since == 0)
            evsel->counting_since = now;
    }
}

/* After the evlist, the thresholds or the CPUs have changed. The sets on `reopened` CPUs start anew. */
static void note_change(struct collector *collector, const struct cpu_list *reopened)
{
    AUTO_CLEAR struct vec all = {0};

    collector_all_sets(collector, &all);
    vec_for_each (struct sets, sets, &all)
        sets_reopen(sets, reopened);
    note_what_counts(collector);
    collector->cost = limits_cost(&collector->evlist, collector->env.host);
    collector->version++;
    collector->targets.has_changed = true;
    collector->reconcile.release_at = 0;
}

static const struct cpu_list no_cpus;

void reconcile_apply(struct collector *collector, bool only_targets)
{
    if (!only_targets)
        note_change(collector, &no_cpus);
    run(collector);
}

static void follow_holds(struct collector *collector)
{
    if (collector->env.is_held == (collector->holds.all.count > 0))
        return;
    /* As at a pause, no records may tell of the processes in between. */
    process_tree_scan(&collector->targets.tree, &(struct reason){""});
    collector->env.is_held = !collector->env.is_held;
    collector->request++;
    vec_for_each (struct evsel, evsel, &collector->evlist.evsels)
        if (!collector->env.is_held && evsel_is_of_core_pmu(evsel))
            evsel->started_in = collector->request;
    note_change(collector, &no_cpus);
}

void reconcile_apply_holds(struct collector *collector)
{
    follow_holds(collector);
    run(collector);
}

void reconcile_note_cpus(struct collector *collector, const struct cpu_list *cpus)
{
    host_refresh(collector->env.host);
    host_refresh_pmus(collector->env.host);
    note_change(collector, cpus);
}

static void split_stalled_groups(struct collector *collector)
{
    collector->env.generation += collector->reconcile.stall_check_at > 0;

    const struct stalls stalls = stalls_split(collector);
    collector->reconcile.stall_check_at = stalls.check_again_at;
    if (stalls.of_machine)
        note_change(collector, &no_cpus);
    vec_for_each (struct target, target, &collector->targets.live) {
        if (stalls.of_processes && target->process) {
            sets_mark(&target->sets);
            collector->reconcile.pending = true;
        }
    }
}

/* Returns when the next lease ends. */
static uint64_t end_leases(struct collector *collector, uint64_t now)
{
    uint64_t next = NEVER;
    bool has_ended = false;

    vec_for_each (struct evsel, evsel, &collector->evlist.evsels) {
        const uint64_t end = collector_lease_end(collector, evsel);

        evsel->on = end > now;
        has_ended = has_ended || !evsel->on;
        next = evsel->on ? MIN(next, end) : next;
    }
    if (has_ended) {
        evlist_remove_off(&collector->evlist);
        note_change(collector, &no_cpus);
    }
    return next;
}

/* Returns when a threshold needs it again. */
static uint64_t drain_thresholds(struct collector *collector, uint64_t now)
{
    uint64_t next = NEVER;

    vec_for_each (struct threshold, threshold, &collector->thresholds) {
        if (threshold_drain(threshold, now))
            collector->reconcile.rings_quiet_until = now + RINGS_QUIET;
        next = threshold->throttled ? MIN(next, threshold->second_ends_at) : next;
    }
    return collector->reconcile.rings_quiet_until > now ? MIN(next, collector->reconcile.rings_quiet_until)
                                                        : next;
}

/* Returns when the next of the machine's EventSets asks for an update. */
static uint64_t mark_due_components(struct collector *collector, uint64_t now)
{
    uint64_t next = NEVER;

    vec_for_each (struct sets, sets, &collector->machine) {
        struct counter_set *set = table_get(&sets->by_cpu, 0);

        if (set && set->update_at > 0)
            next = MIN(next, set->update_at);
        if (set && set->update_at > 0 && set->update_at <= now)
            set->pending = sets->pending = collector->reconcile.pending = true;
    }
    return next;
}

/* Returns when something is due again. */
static uint64_t catch_up(struct collector *collector, uint64_t now)
{
    struct reconcile *reconcile = &collector->reconcile;

    if (collector->stopped_cpus.end > 0) {
        reconcile_note_cpus(collector, &collector->stopped_cpus);
        collector->stopped_cpus = no_cpus;
    }
    attribution_take_changes(collector);
    watch_drain(&collector->targets);

    const uint64_t for_holds = holds_expire(&collector->holds, now);
    follow_holds(collector);

    uint64_t next = end_leases(collector, now);
    const uint64_t for_thresholds = drain_thresholds(collector, now);
    mark_due_components(collector, now);
    run(collector);
    attribution_trim(collector);

    if (!reconcile->pending && (collector->is_starved || reconcile->stall_check_at <= now))
        split_stalled_groups(collector);
    collector->is_starved = false;

    const uint64_t for_components = mark_due_components(collector, now);
    const uint64_t for_targets = targets_expire(&collector->targets, now);
    const uint64_t for_processes = perproc_expire(&collector->perproc, now);
    const uint64_t for_ended = MIN(for_targets, for_processes);
    next = MIN(MIN(next, for_thresholds), MIN(for_components, for_ended));
    next = MIN(MIN(next, for_holds), MIN(reconcile->retry_at, reconcile->stall_check_at));
    return reconcile->pending || collector->targets.has_changed || collector->targets.tree.has_changes ? now
                                                                                                       : next;
}

/* Returns when to release the next. It waits until the counters are closed, or it would not be the last. */
static uint64_t release_tracepoint(struct collector *collector, uint64_t now)
{
    struct reconcile *reconcile = &collector->reconcile;

    if (!reconcile->pending && reconcile->release_at <= now)
        reconcile->release_at = tracepoint_refs_release_one(&collector->tracepoint_refs,
                                                            collector->paused ? NULL : &collector->evlist)
                                    ? clock_now() + RELEASE_DELAY
                                    : NEVER;
    return reconcile->release_at;
}

void reconcile_check_suspend(struct collector *collector)
{
    if (hotplug_was_suspended(&collector->reconcile.suspended))
        cpu_list_fill(&collector->stopped_cpus);
}

void reconcile_begin_request(struct collector *collector)
{
    const uint64_t now = clock_now();

    collector->request++;
    collector->reconcile.deadline = now + CATCH_UP_BUDGET;
    reconcile_check_suspend(collector);
    if (host_refresh(collector->env.host))
        note_change(collector, &no_cpus);
    catch_up(collector, now);
    collector->reconcile.deadline += CHANGE_BUDGET;
}

void reconcile_begin_change(struct collector *collector)
{
    collector->reconcile.deadline = clock_now() + CHANGE_BUDGET;
}

void reconcile_begin_reading(struct collector *collector)
{
    collector->env.generation++;
    collector->reconcile.deadline = clock_now() + READ_BUDGET;
}

uint64_t reconcile_idle(struct collector *collector)
{
    const uint64_t now = clock_now();
    struct epoll_event woken;

    collector->reconcile.deadline = now + IDLE_BUDGET;

    const uint64_t next = catch_up(collector, now);
    const uint64_t for_tracepoints = release_tracepoint(collector, now);
    /* A ring reports that it is readable only once. This clears the reports of those just drained. */
    if (collector->thresholds.count > 0)
        epoll_wait(collector->env.rings_fd, &woken, 1, 0);
    return MIN(next, for_tracepoints);
}

void reconcile_watch(const struct collector *collector, int fds[RECONCILE_WATCH_COUNT])
{
    const struct targets *targets = &collector->targets;
    const bool has_rings = collector->thresholds.count > 0 || targets->tree.records.sets.wanted;

    fds[0] = targets->live.count > 0 || targets->cgroups ? targets->epoll_fd : -1;
    fds[1] =
        has_rings && collector->reconcile.rings_quiet_until <= clock_now() ? collector->env.rings_fd : -1;
    fds[2] = collector->env.bpf ? collector->env.bpf->programs->records_fd : -1;
    fds[3] = collector->holds.all.count > 0 ? collector->holds.epoll_fd : -1;
}

void reconcile_close_all(struct collector *collector)
{
    AUTO_CLEAR struct vec all = {0};

    collector->reconcile.deadline = NEVER;
    attribution_unload(collector);
    collector_all_sets(collector, &all);
    vec_for_each (struct sets, sets, &all) {
        sets_want(sets, NULL);
        sets_update(sets);
    }
}
