#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <unistd.h>

#include "counting/inside.h"
#include "counting/keepers.h"
#include "util/alloc.h"

/* pmcd drops an agent that takes 5 s over a request. A store that fails has up to four such stages. */
#define REQUEST_BUDGET SECOND
#define READ_BUDGET (2500 * MILLISECOND)
/* A request may be waiting behind the work that is done between requests. */
#define CHORE_BUDGET (100 * MILLISECOND)
/* After taking records, others may gather for this long, so that the agent wakes at most 200 times a second.
 */
#define RINGS_QUIET (5 * MILLISECOND)

struct counters *counters_new(const struct engine *engine, struct host *host, const struct clock *clock,
                              struct counters_settings settings)
{
    struct counters *counters = alloc_array(1, sizeof(*counters));
    struct common *common = &counters->common;

    *common = (struct common){.host = host, .clock = clock, .version = 1, .round = 1, .wake_at = NEVER};
    counters->engine = engine;
    counters->settings = settings;
    counters->cores = fleet_new(common, engine, 1U << ORIGIN_CORE, (struct site){0});
    counters->others =
        fleet_new(common, &perf_engine, 1U << ORIGIN_TRACEPOINT | 1U << ORIGIN_UNCORE, (struct site){0});
    counters->rings_fd = epoll_create1(EPOLL_CLOEXEC);
    targets_init(&counters->targets, common);
    alloc_restock();
    return counters;
}

void counters_free(struct counters *counters)
{
    vec_for_each (struct threshold, threshold, &counters->thresholds)
        threshold_free(threshold);
    vec_clear(&counters->thresholds);
    close(counters->rings_fd);
    targets_clear(&counters->targets);
    vec_for_each (struct panel, panel, &counters->panels)
        if (panel)
            panel_free(panel);
    vec_clear(&counters->panels);
    fleet_free(counters->others);
    fleet_free(counters->cores);
    keepers_clear(&counters->keepers);
    roster_clear(&counters->common.roster);
    free(counters);
}

struct fleet *counters_fleet(const struct counters *counters, const struct event *event)
{
    if (event->origin == ORIGIN_COMPONENT)
        return NULL;
    return event->origin == ORIGIN_CORE ? counters->cores : counters->others;
}

struct panel *counters_panel(struct counters *counters, int component)
{
    if (!vec_get(&counters->panels, (size_t)component))
        vec_put(&counters->panels, (size_t)component, panel_new(&counters->common, component));
    return counters->panels.items[component];
}

static int sync_holders(struct counters *counters, struct reason *why)
{
    struct common *common = &counters->common;

    common->wake_at = NEVER;
    counters->synced = common->version;
    keepers_hold(&counters->keepers, common);

    int error = fleet_sync(counters->cores, why);
    if (error == 0)
        error = fleet_sync(counters->others, why);
    vec_for_each (struct threshold, threshold, &counters->thresholds)
        if (error == 0)
            error = threshold_sync(threshold, why);
    vec_for_each (struct panel, panel, &counters->panels)
        if (error == 0 && panel)
            error = panel_sync(panel, why);
    if (error == 0)
        error = targets_sync(&counters->targets, why);

    keepers_release(&counters->keepers, common);
    pedigree_clear(&common->pedigree);
    common->round++;
    return error;
}

void counters_begin(struct counters *counters)
{
    counters->common.deadline = counters->common.clock->now() + REQUEST_BUDGET;
}

int counters_sync(struct counters *counters, enum counters_sync kind, struct reason *why)
{
    struct common *common = &counters->common;

    counters_begin(counters);
    common->version++;
    common->strict = kind != SYNC_LENIENT;
    common->exclusive = kind == SYNC_EXCLUSIVE;

    const int error = sync_holders(counters, why);
    common->strict = common->exclusive = false;
    return error;
}

static void drain_rings(struct counters *counters, uint64_t now)
{
    struct epoll_event woken;

    if (counters->thresholds.count == 0)
        return;
    vec_for_each (struct threshold, threshold, &counters->thresholds)
        if (threshold_drain(threshold))
            counters->rings_quiet_until = now + RINGS_QUIET;
    /* A ring tells that it is readable only once, and this takes the word of those that have not told yet. */
    epoll_wait(counters->rings_fd, &woken, 1, 0);
}

uint64_t counters_tend(struct counters *counters)
{
    struct common *common = &counters->common;
    const uint64_t now = common->clock->now();
    const uint64_t next_lease = counters_end_leases(counters);
    struct reason why;

    common->deadline = now + CHORE_BUDGET;
    targets_drain(&counters->targets);
    drain_rings(counters, now);
    if (counters->synced != common->version || common->wake_at <= common->clock->now()) {
        common->deadline = common->clock->now() + CHORE_BUDGET;
        sync_holders(counters, &why);
    }

    const uint64_t next = MIN(next_lease, common->wake_at);
    return counters->rings_quiet_until > now ? MIN(next, counters->rings_quiet_until) : next;
}

void counters_watch(const struct counters *counters, int fds[COUNTERS_WATCH_COUNT])
{
    const bool listens =
        counters->thresholds.count > 0 && counters->rings_quiet_until <= counters->common.clock->now();

    fds[0] = counters->targets.live.count > 0 || counters->targets.cgroups ? counters->targets.epoll_fd : -1;
    fds[1] = listens ? counters->rings_fd : -1;
}

void counters_refresh(struct counters *counters)
{
    if (host_refresh(counters->common.host))
        counters->common.version++;
    counters_tend(counters);
    counters->common.round++;
    counters->common.read_deadline = counters->common.clock->now() + READ_BUDGET;
}

void counters_reopen(struct counters *counters, const struct cpu_list *cpus)
{
    fleet_give_up(counters->cores, cpus);
    fleet_give_up(counters->others, cpus);
    vec_for_each (struct target, target, &counters->targets.live)
        if (target->fleet)
            fleet_give_up(target->fleet, cpus);
    vec_for_each (struct threshold, threshold, &counters->thresholds)
        threshold_close(threshold);
    host_refresh_pmus(counters->common.host);
    counters->common.version++;
    counters_refresh(counters);
}

bool counters_running(const struct counters *counters)
{
    const struct roster *roster = &counters->common.roster;

    return !roster->paused && roster->on.count + counters->thresholds.count > 0;
}
