#include "stat/reconcile.h"

#include <malloc.h>
#include <sys/epoll.h>

#include "backend/sets.h"
#include "backend/snapshots.h"
#include "stat/ahead.h"
#include "stat/faults.h"
#include "stat/gaps.h"
#include "stat/limits.h"
#include "stat/stalls.h"
#include "sys/hotplug.h"
#include "target/waits.h"
#include "target/detach.h"
#include "target/naming.h"
#include "target/rules.h"

/*
 * pmcd drops an agent that takes 5 s over a request, and serves no other client meanwhile. A request catches
 * up, and then has a change checked and carried out; the longer time is for a check, which fails when it runs
 * out. A fetch then reads, and puts its answer together.
 */
#define IDLE_BUDGET (10 * MILLISECOND)
#define CATCH_UP_BUDGET (100 * MILLISECOND)
#define OPEN_BUDGET (500 * MILLISECOND)
#define CHECK_BUDGET (800 * MILLISECOND)
#define READ_BUDGET (2500 * MILLISECOND)
#define ANSWER_BUDGET (500 * MILLISECOND)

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

static void decide_wanted(struct collector *collector)
{
    collector->reconcile.lacks_room = limits_give_room(collector);
    vec_for_each (struct sets, sets, &collector->machine)
        sets_want(sets, sets_have_work(sets, &collector->evlist) ? &collector->evlist : NULL);
    vec_for_each (struct threshold, threshold, &collector->thresholds)
        sets_want(&threshold->sets, collector->paused || collector_hold_threshold(collector, threshold)
                                        ? NULL
                                        : &collector->evlist);
    attributions_for_each (attribution, &collector->targets)
        attribution->ops->plan(attribution, collector->version);
    collector->targets.has_changed = false;
    collector->reconcile.pending = true;
}

/* Returns whether another try could help anything. With `marks`, it has those sets updated. */
static bool find_failures(const struct collector *collector, const struct vec *all, bool marks)
{
    bool can_help = collector->reconcile.lacks_room;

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

static uint64_t longer_delay(uint64_t delay)
{
    return MIN(MAX(2 * delay, SECOND), LONGEST_RETRY_DELAY);
}

static void retry(struct collector *collector)
{
    struct reconcile *reconcile = &collector->reconcile;
    AUTO_CLEAR struct vec all = {0};

    collector_all_sets(collector, &all);
    find_failures(collector, &all, true);
    /* A process that had no room may have fewer threads by now. */
    if (reconcile->retry_delay > 0)
        targets_survey(&collector->targets, &(struct reason){""});
    decide_wanted(collector);
    reconcile->retry_at = NEVER;
    reconcile->retry_delay = longer_delay(reconcile->retry_delay);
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

static bool is_machine_ready(const struct collector *collector)
{
    vec_for_each (const struct sets, sets, &collector->machine)
        if (sets->pending)
            return false;
    return true;
}

/* The first retry after a change comes at once, as the change may have freed what another set lacked. */
static void update_all(struct collector *collector)
{
    struct reconcile *reconcile = &collector->reconcile;
    const bool was_ready = is_machine_ready(collector);
    AUTO_CLEAR struct vec all = {0};
    struct reason why;

    if (!collector->paused)
        tracepoint_refs_hold(&collector->tracepoint_refs, &collector->evlist, &collector->env, &why);
    collector_all_sets(collector, &all);
    reconcile->pending = false;
    vec_for_each (struct sets, sets, &all)
        if (sets->pending && !sets_update(sets))
            reconcile->pending = true;
    if (!was_ready && is_machine_ready(collector))
        gaps_note_counters(collector);
    attributions_for_each (attribution, &collector->targets)
        if (is_machine_ready(collector) && attribution->ops->settle(attribution))
            reconcile->pending = true;
    if (is_machine_ready(collector) && snapshots_settle(&collector->env))
        reconcile->pending = true;
    collector->env.generation++;

    if (!reconcile->pending) {
        reconcile->retry_at =
            find_failures(collector, &all, false) ? clock_now() + reconcile->retry_delay : NEVER;
        reconcile->stall_check_at = clock_now() + stalls_patience(collector);
        free_removed_thresholds(collector);
    }
}

/* Halves the time that is left, so that no kind of work keeps another waiting. Returns the old deadline. */
static uint64_t share_time(struct collector *collector)
{
    struct reconcile *reconcile = &collector->reconcile;
    const uint64_t deadline = reconcile->deadline;
    const uint64_t end = MIN(deadline, reconcile->opens_until);
    const uint64_t now = clock_now();

    reconcile->deadline = end > now ? now + (end - now) / 2 : end;
    return deadline;
}

static void take_changes(struct collector *collector)
{
    if (!collector->targets.has_changed)
        return;
    collector->reconcile.retry_delay = 0;
    decide_wanted(collector);
}

static bool has_work(const struct collector *collector)
{
    const struct reconcile *reconcile = &collector->reconcile;

    return reconcile->pending || collector->targets.has_changed || rules_have_work(&collector->targets) ||
           (reconcile->retry_at != NEVER && reconcile->retry_at <= clock_now());
}

static void run(struct collector *collector)
{
    struct reconcile *reconcile = &collector->reconcile;

    take_changes(collector);
    while (has_work(collector) && has_time(&collector->env)) {
        if (!reconcile->pending && reconcile->retry_at <= clock_now())
            retry(collector);
        /* A cgroup that began before the machine's counters are open would lack that time. */
        if (is_machine_ready(collector) && rules_have_work(&collector->targets)) {
            const uint64_t deadline = share_time(collector);

            rules_work(&collector->targets);
            reconcile->deadline = deadline;
            take_changes(collector);
        }
        if (reconcile->pending)
            update_all(collector);
        take_changes(collector);
    }
}

static void run_change(struct collector *collector)
{
    const uint64_t deadline = collector->reconcile.deadline;

    collector->reconcile.deadline = MIN(deadline, collector->reconcile.opens_until);
    run(collector);
    collector->reconcile.deadline = deadline;
}

/* After the evlist, the thresholds or the CPUs have changed. The sets on `reopened` CPUs start anew. */
static void note_change(struct collector *collector, const struct cpu_list *reopened)
{
    AUTO_CLEAR struct vec all = {0};

    collector_all_sets(collector, &all);
    vec_for_each (struct sets, sets, &all)
        sets_reopen(sets, reopened);
    gaps_note_wanted(collector);
    ahead_clear(collector);
    collector->cost = limits_cost(&collector->evlist, collector->env.host);
    collector->version++;
    collector->targets.has_changed = true;
    collector->reconcile.release_at = 0;
}

static const struct cpu_list no_cpus;

void reconcile_apply(struct collector *collector, bool only_targets)
{
    if (only_targets)
        targets_trim(&collector->targets);
    else
        note_change(collector, &no_cpus);
    /* As with the counters, the first retry after a change comes at once. */
    collector->reconcile.search_at = 0;
    run_change(collector);
}

static void follow_holds(struct collector *collector)
{
    if (collector->env.is_held == (collector->holds.all.count > 0))
        return;
    /* As at a pause, no records may tell of the processes in between. */
    targets_survey(&collector->targets, &(struct reason){""});
    collector->env.is_held = !collector->env.is_held;
    collector->request++;
    vec_for_each (struct evsel, evsel, &collector->evlist.evsels)
        if (!collector->env.is_held && evsel_is_of_core_pmu(evsel))
            evsel->started_in = collector->request;
    note_change(collector, &no_cpus);
}

void reconcile_apply_holds(struct collector *collector)
{
    const uint64_t deadline = share_time(collector);

    holds_look(&collector->holds, &collector->env);
    collector->reconcile.deadline = deadline;
    follow_holds(collector);
    run_change(collector);
}

void reconcile_note_cpus(struct collector *collector, const struct cpu_list *cpus)
{
    host_refresh(collector->env.host);
    host_refresh_pmus(collector->env.host);
    gaps_note_cpus(collector);
    note_change(collector, cpus);
}

static void split_stalled_groups(struct collector *collector)
{
    collector->env.generation += collector->reconcile.stall_check_at > 0;

    const struct stalls stalls = stalls_split(collector);
    collector->reconcile.stall_check_at = stalls.check_again_at;
    if (stalls.of_machine)
        note_change(collector, &no_cpus);
}

/* Returns when the next lease ends. */
static uint64_t end_leases(struct collector *collector, uint64_t now)
{
    uint64_t next = NEVER;
    bool has_ended = false;

    vec_for_each (struct evsel, evsel, &collector->evlist.evsels) {
        const uint64_t end = collector_lease_end(collector, evsel);

        evsel->on = end > now;
        /* Targets that have ended keep their totals of one that is off. */
        if (evsel->on)
            evsel->is_private =
                evsel->leased && evsel->clients > 0 && !collector_has_lease(collector, evsel, now);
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

/* Returns when the next of the machine's sets asks for an update. */
static uint64_t mark_due_sets(struct collector *collector, uint64_t now)
{
    uint64_t next = NEVER;

    vec_for_each (struct sets, sets, &collector->machine) {
        const uint64_t due = sets_mark_due(sets, now);

        collector->reconcile.pending = collector->reconcile.pending || due <= now;
        next = MIN(next, due);
    }
    return next;
}

/* Has the cgroups listed again where some were missed. Returns when that is due. */
static uint64_t search_again(struct collector *collector, uint64_t now)
{
    struct reconcile *reconcile = &collector->reconcile;
    struct cgroup_tree *const trees[2] = {collector->targets.cgroups,
                                          collector->holds.cgroups ? collector->holds.cgroups->tree : NULL};
    const bool is_due = reconcile->search_at <= now;
    bool is_wanted = false;

    for (size_t i = 0; i < 2; i++) {
        if (!trees[i] || !cgroup_walk_should_search(trees[i]) || !cgroup_walk_is_done(trees[i]))
            continue;
        is_wanted = true;
        if (is_due)
            cgroup_walk_search(trees[i]);
    }
    if (!is_wanted || !is_due)
        return is_wanted ? reconcile->search_at : NEVER;
    if (reconcile->search_at + LONGEST_RETRY_DELAY < now)
        reconcile->search_delay = 0;
    reconcile->search_delay = longer_delay(reconcile->search_delay);
    reconcile->search_at = now + reconcile->search_delay;
    return now;
}

static void allow(struct collector *collector, uint64_t from, uint64_t budget)
{
    collector->reconcile.deadline = collector->reconcile.opens_until = from + budget;
}

static uint64_t sooner(uint64_t a, uint64_t b)
{
    return MIN(a, b);
}

/* Takes in what has happened. Returns when something is due again. */
static uint64_t follow(struct collector *collector, uint64_t now, uint64_t budget)
{
    if (collector->env.stopped_cpus.end > 0) {
        reconcile_note_cpus(collector, &collector->env.stopped_cpus);
        collector->env.stopped_cpus = no_cpus;
    }
    allow(collector, now, budget / 4);

    uint64_t next = holds_expire(&collector->holds, &collector->env, now);
    allow(collector, now, budget / 2);
    if (targets_follow(&collector->targets))
        next = now;
    targets_trim(&collector->targets);
    follow_holds(collector);
    next = sooner(next, end_leases(collector, now));
    mark_due_sets(collector, now);
    return sooner(next, drain_thresholds(collector, now));
}

/* Returns when something is due again. */
static uint64_t catch_up(struct collector *collector, uint64_t now, uint64_t budget)
{
    struct reconcile *reconcile = &collector->reconcile;
    uint64_t next = follow(collector, now, budget);

    /* However long that took, the counters get their half. */
    if (has_work(collector))
        allow(collector, MAX(clock_now(), now + budget / 2), budget / 2);
    else
        allow(collector, now, budget);
    run(collector);
    if (!reconcile->pending && (collector->is_starved || reconcile->stall_check_at <= now))
        split_stalled_groups(collector);
    collector->is_starved = false;

    next = sooner(next, naming_work(&collector->targets, clock_now()));
    next = sooner(next, search_again(collector, now));
    next = sooner(next, mark_due_sets(collector, now));
    next = sooner(next, targets_expire(&collector->targets, now));
    return has_work(collector) ? now : sooner(next, sooner(reconcile->retry_at, reconcile->stall_check_at));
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
        cpu_list_fill(&collector->env.stopped_cpus);
}

void reconcile_begin_request(struct collector *collector)
{
    const uint64_t now = clock_now();

    collector->request++;
    reconcile_check_suspend(collector);
    if (host_refresh(collector->env.host))
        reconcile_note_cpus(collector, &no_cpus);
    catch_up(collector, now, CATCH_UP_BUDGET);
    reconcile_begin_change(collector);
}

void reconcile_begin_change(struct collector *collector)
{
    const uint64_t now = clock_now();

    collector->reconcile.deadline = now + CHECK_BUDGET;
    collector->reconcile.opens_until = now + OPEN_BUDGET;
}

void reconcile_begin_step(struct collector *collector)
{
    collector->request++;
    collector->reconcile.deadline = clock_now() + CHECK_BUDGET;
}

bool reconcile_has_time_for_step(const struct collector *collector)
{
    return clock_now() < collector->reconcile.opens_until;
}

void reconcile_begin_reading(struct collector *collector)
{
    collector->env.generation++;
    collector->reconcile.deadline = clock_now() + READ_BUDGET;
}

bool reconcile_is_overdue(const struct collector *collector)
{
    return clock_now() > collector->reconcile.deadline + ANSWER_BUDGET;
}

uint64_t reconcile_idle(struct collector *collector)
{
    const uint64_t now = clock_now();
    const uint64_t next = catch_up(collector, now, IDLE_BUDGET);
    const uint64_t for_tracepoints = release_tracepoint(collector, now);
    struct epoll_event woken;

    /* A ring reports that it is readable only once. This clears the reports of those just drained. */
    if (collector->thresholds.count > 0)
        epoll_wait(collector->env.rings_fd, &woken, 1, 0);
    return sooner(sooner(next, for_tracepoints), waits_sweep(&collector->targets, clock_now()));
}

void reconcile_finish(struct collector *collector)
{
    allow(collector, 0, NEVER);
    run(collector);
}

void reconcile_watch(const struct collector *collector, int fds[RECONCILE_WATCH_COUNT])
{
    const struct holds *holds = &collector->holds;
    const bool takes_records =
        collector_running(collector) && collector->reconcile.rings_quiet_until <= clock_now();

    *fds++ = collector->targets.live_processes > 0 ? collector->targets.epoll_fd : -1;
    *fds++ = takes_records ? collector->env.rings_fd : -1;
    *fds++ = holds->all.count > 0 ? holds->epoll_fd : -1;
    *fds++ = holds->cgroups ? holds->cgroups->fd : -1;
    attributions_for_each (attribution, &collector->targets)
        *fds++ = attribution->wake_fd;
}

void reconcile_close_all(struct collector *collector)
{
    AUTO_CLEAR struct vec all = {0};

    allow(collector, 0, NEVER);
    detach_all(&collector->targets);
    targets_trim(&collector->targets);
    collector_all_sets(collector, &all);
    vec_for_each (struct sets, sets, &all) {
        sets_want(sets, NULL);
        sets_update(sets);
    }
    faults_clear(collector);
    ahead_clear(collector);
}
