/* Events that are on because a controller fetched them. */
#include <errno.h>
#include <sys/param.h>

#include "counting/inside.h"

#define FIRST_TURN_WAIT (250 * MILLISECOND)
#define FIRST_TURN_POLL (4 * MILLISECOND)

static uint64_t lease_end(const struct counters *counters, const struct order *order)
{
    return order->leased ? order->last_fetch + counters->settings.lease_seconds * SECOND : NEVER;
}

uint64_t counters_end_leases(struct counters *counters)
{
    struct common *common = &counters->common;
    const uint64_t now = common->clock->now();
    uint64_t next = NEVER;
    struct vec ended = {0};

    vec_for_each (const struct order, order, &common->roster.on) {
        if (lease_end(counters, order) <= now)
            vec_append(&ended, order->event);
        else
            next = MIN(next, lease_end(counters, order));
    }
    if (ended.count > 0) {
        roster_remove(&common->roster, &ended);
        common->version++;
    }
    vec_clear(&ended);
    return next;
}

static bool is_waiting(struct counters *counters, const struct vec *events)
{
    vec_for_each (const struct event, event, events) {
        struct fleet *fleet = counters_fleet(counters, event);
        const struct order *order = roster_find(&counters->common.roster, event);
        const enum gauge_state state = fleet && order ? fleet_read(fleet, order, NULL) : GAUGE_COUNTING;

        if (state == GAUGE_WAITING || state == GAUGE_STARVED)
            return true;
    }
    return false;
}

/* The fetch that starts an event should get a value, even if the event must queue for the PMU. */
static void await_first_turn(struct counters *counters, const struct vec *events)
{
    const struct clock *clock = counters->common.clock;
    const uint64_t deadline = clock->now() + FIRST_TURN_WAIT;

    while (is_waiting(counters, events) && clock->now() < deadline) {
        clock->sleep(FIRST_TURN_POLL);
        counters_refresh(counters);
    }
}

void counters_renew(struct counters *counters, const struct vec *events)
{
    const uint64_t now = counters->common.clock->now();

    vec_for_each (const struct event, event, events)
        if (counters_is_on(counters, event))
            roster_find(&counters->common.roster, event)->last_fetch = now;
}

int counters_lease(struct counters *counters, const struct vec *events, struct reason *why)
{
    struct vec off = {0};
    size_t leases = 0;
    int error = 0;

    if (counters->settings.lease_seconds == 0 || counters_paused(counters))
        return 0;
    vec_for_each (const struct order, order, &counters->common.roster.on)
        leases += order->leased;
    vec_for_each (const struct event, event, events)
        if (!event->refusal && !counters_is_on(counters, event) && leases + off.count <= COUNTERS_LEASE_LIMIT)
            vec_include(&off, event);

    if (leases + off.count > COUNTERS_LEASE_LIMIT)
        error = reason_set(why, -E2BIG, "a fetch starts at most %d events", COUNTERS_LEASE_LIMIT);
    else
        error = counters_start(counters, &off, true, why);
    if (error == 0 && off.count > 0) {
        counters_renew(counters, &off);
        await_first_turn(counters, &off);
    }
    vec_clear(&off);
    return error;
}

void counters_set_lease(struct counters *counters, uint32_t seconds)
{
    counters->settings.lease_seconds = seconds;
    counters_tend(counters);
}

int64_t counters_seconds_left(const struct counters *counters, const struct event *event)
{
    const uint64_t end = lease_end(counters, roster_find(&counters->common.roster, event));
    const uint64_t now = counters->common.clock->now();

    if (end == NEVER)
        return -1;
    return end > now ? (int64_t)((end - now + SECOND - 1) / SECOND) : 0;
}
