#include "counting/counters.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "counting/fit.h"
#include "counting/fleet.h"

#define TEND_INTERVAL (50 * MILLISECOND)
#define FIRST_TURN_WAIT (250 * MILLISECOND)
#define FIRST_TURN_POLL (4 * MILLISECOND)

struct counters {
    const struct engine *engine;
    struct host *host;
    const struct clock *clock;
    struct fleet *fleet;
    struct list records; /* by event index */
    struct counters_settings settings;
};

struct counters *counters_new(const struct engine *engine, struct host *host, const struct clock *clock,
                              struct counters_settings settings)
{
    struct counters *counters = alloc_array(1, sizeof(*counters));

    *counters = (struct counters){.engine = engine, .host = host, .clock = clock, .settings = settings};
    counters->fleet = fleet_new(engine, host, clock);
    return counters;
}

void counters_free(struct counters *counters)
{
    counters_reset(counters);
    fleet_free(counters->fleet);
    free(counters);
}

/* NULL unless the event is on. */
static struct record *record_on(const struct counters *counters, const struct event *event)
{
    struct record *record = list_get(&counters->records, event->index);

    return record && record->on ? record : NULL;
}

bool counters_is_on(const struct counters *counters, const struct event *event)
{
    return record_on(counters, event) != NULL;
}

static uint64_t lease_end(const struct counters *counters, const struct record *record)
{
    return record->leased ? record->last_fetch + counters->settings.lease_seconds * SECOND : NEVER;
}

/* Returns when the next one ends. */
static uint64_t end_leases(struct counters *counters)
{
    const uint64_t now = counters->clock->now();
    uint64_t next = NEVER;
    struct list ended = {0};

    list_for_each (const struct record, record, fleet_records(counters->fleet)) {
        if (lease_end(counters, record) <= now)
            list_append(&ended, record);
        else
            next = MIN(next, lease_end(counters, record));
    }
    if (ended.count > 0)
        fleet_remove(counters->fleet, &ended);
    list_clear(&ended);
    return next;
}

uint64_t counters_tend(struct counters *counters)
{
    const uint64_t next = end_leases(counters);

    if (!fleet_tend(counters->fleet))
        return next;

    const uint64_t soon = counters->clock->now() + TEND_INTERVAL;
    return MIN(next, soon);
}

void counters_refresh(struct counters *counters)
{
    counters_tend(counters);
    fleet_refresh(counters->fleet);
}

void counters_inspect(struct counters *counters)
{
    fleet_inspect(counters->fleet);
}

void counters_list(const struct counters *counters, struct list *events)
{
    list_for_each (const struct record, record, fleet_records(counters->fleet))
        list_append(events, record->event);
}

/* Checks what would be on if `added` were. */
static int admit(struct counters *counters, const struct list *added, bool multiplex, struct reason *why)
{
    struct list events = {0};
    int error = 0;

    counters_list(counters, &events);
    list_for_each (const struct event, event, added)
        if (!record_on(counters, event))
            list_append(&events, event);

    if (events.count > COUNTERS_EVENT_LIMIT)
        error = reason_set(why, -ENOSPC, "%zu events would be on, and the limit is %d; disable some",
                           events.count, COUNTERS_EVENT_LIMIT);
    else if (!multiplex)
        error = fit_check(counters->host, &events, why);
    list_clear(&events);
    return error;
}

int counters_check_engine(const struct counters *counters, struct reason *why)
{
    const struct engine *engine = counters->engine;

    return engine->check ? engine->check(cpu_list_next(host_online(counters->host), 0), why) : 0;
}

static int start(struct counters *counters, const struct list *events, bool leased, struct reason *why)
{
    struct list records = {0};
    int error = 0;

    if (events->count == 0)
        return 0;
    for (size_t i = 0; i < events->count && error == 0; i++)
        error = event_check(events->items[i], why);
    if (error < 0 || (error = counters_check_engine(counters, why)) < 0 ||
        (error = admit(counters, events, counters->settings.multiplex, why)) < 0)
        return error;

    list_for_each (const struct event, event, events) {
        if (!list_get(&counters->records, event->index))
            list_put(&counters->records, event->index, record_new(event));
        list_append(&records, list_get(&counters->records, event->index));
    }
    error = fleet_add(counters->fleet, &records, !counters->settings.multiplex, why);
    if (error == 0)
        list_for_each (struct record, record, &records)
            record->leased = leased;
    list_clear(&records);
    return error;
}

int counters_enable(struct counters *counters, const struct list *events, struct reason *why)
{
    return start(counters, events, false, why);
}

void counters_disable(struct counters *counters, const struct list *events)
{
    struct list records = {0};

    list_for_each (const struct event, event, events)
        if (record_on(counters, event))
            list_append(&records, record_on(counters, event));
    fleet_remove(counters->fleet, &records);
    list_clear(&records);
}

void counters_reset(struct counters *counters)
{
    struct list events = {0};

    counters_list(counters, &events);
    counters_disable(counters, &events);
    list_clear(&events);
    list_for_each (struct record, record, &counters->records)
        if (record)
            record_free(record);
    list_clear(&counters->records);
}

/* The worst state of any CPU, and in *where the first CPU that is in it; -1 if no online CPU has the event.
 */
static enum gauge_state read_everywhere(struct counters *counters, struct record *record, int *where)
{
    enum gauge_state worst = GAUGE_CLOSED;

    *where = -1;
    cpu_list_for_each (cpu, host_online(counters->host)) {
        if (!fleet_covers(counters->fleet, record, cpu))
            continue;

        const enum gauge_state state = fleet_read(counters->fleet, record, cpu);
        if (*where < 0 || state > worst) {
            worst = state;
            *where = cpu;
        }
    }
    return worst;
}

static bool is_waiting(struct counters *counters, const struct list *events)
{
    int cpu;

    list_for_each (const struct event, event, events) {
        const enum gauge_state state = read_everywhere(counters, record_on(counters, event), &cpu);

        if (state == GAUGE_WAITING || state == GAUGE_STARVED)
            return true;
    }
    return false;
}

/* The fetch that starts an event should get a value, even if the event must queue for the PMU. */
static void await_first_turn(struct counters *counters, const struct list *events)
{
    const uint64_t deadline = counters->clock->now() + FIRST_TURN_WAIT;

    while (is_waiting(counters, events) && counters->clock->now() < deadline) {
        counters->clock->sleep(FIRST_TURN_POLL);
        fleet_tend(counters->fleet);
        fleet_refresh(counters->fleet);
    }
}

void counters_renew(struct counters *counters, const struct list *events)
{
    const uint64_t now = counters->clock->now();

    list_for_each (const struct event, event, events)
        if (record_on(counters, event))
            record_on(counters, event)->last_fetch = now;
}

int counters_lease(struct counters *counters, const struct list *events, struct reason *why)
{
    struct list off = {0};
    size_t leases = 0;
    int error = 0;

    if (counters->settings.lease_seconds == 0 || counters_paused(counters))
        return 0;
    list_for_each (const struct record, record, fleet_records(counters->fleet))
        leases += record->leased;
    list_for_each (const struct event, event, events)
        if (!event->refusal && !record_on(counters, event) && leases + off.count <= COUNTERS_LEASE_LIMIT)
            list_include(&off, event);

    if (leases + off.count > COUNTERS_LEASE_LIMIT)
        error = reason_set(why, -E2BIG, "a fetch starts at most %d events", COUNTERS_LEASE_LIMIT);
    else if ((error = start(counters, &off, true, why)) == 0)
        await_first_turn(counters, &off);
    counters_renew(counters, &off);
    list_clear(&off);
    return error;
}

struct counters_settings counters_settings(const struct counters *counters)
{
    return counters->settings;
}

void counters_set_lease(struct counters *counters, uint32_t seconds)
{
    counters->settings.lease_seconds = seconds;
    end_leases(counters);
}

int counters_set_multiplex(struct counters *counters, bool multiplex, struct reason *why)
{
    const struct list nothing = {0};
    struct list records = {0};
    int error = admit(counters, &nothing, multiplex, why);

    /* Adding everything again merges counters that were open twice, and tells whether all of it runs. */
    if (error == 0 && !multiplex && counters->settings.multiplex) {
        list_for_each (const struct record, record, fleet_records(counters->fleet))
            list_append(&records, record);
        error = fleet_add(counters->fleet, &records, true, why);
        list_clear(&records);
    }
    if (error == 0)
        counters->settings.multiplex = multiplex;
    return error;
}

bool counters_paused(const struct counters *counters)
{
    return fleet_paused(counters->fleet);
}

int counters_set_paused(struct counters *counters, bool paused, struct reason *why)
{
    if (paused)
        fleet_pause(counters->fleet);
    else if (counters_paused(counters))
        return fleet_resume(counters->fleet, !counters->settings.multiplex, why);
    return 0;
}

bool counters_running(const struct counters *counters)
{
    return !counters_paused(counters) && fleet_records(counters->fleet)->count > 0;
}

int64_t counters_seconds_left(const struct counters *counters, const struct event *event)
{
    const uint64_t end = lease_end(counters, record_on(counters, event));
    const uint64_t now = counters->clock->now();

    if (end == NEVER)
        return -1;
    return end > now ? (int64_t)((end - now + SECOND - 1) / SECOND) : 0;
}

bool counters_cpu_value(struct counters *counters, const struct event *event, int cpu, uint64_t *value)
{
    struct record *record = record_on(counters, event);

    if (!record || fleet_read(counters->fleet, record, cpu) != GAUGE_COUNTING)
        return false;
    *value = record_cpu_total(record, cpu);
    return true;
}

bool counters_value(struct counters *counters, const struct event *event, uint64_t *value)
{
    struct record *record = record_on(counters, event);
    int cpu;

    if (!record || read_everywhere(counters, record, &cpu) != GAUGE_COUNTING)
        return false;
    *value = record_total(record).value;
    return true;
}

struct sample counters_times(struct counters *counters, const struct event *event)
{
    struct record *record = record_on(counters, event);
    int cpu;

    read_everywhere(counters, record, &cpu);
    return record_total(record);
}

void counters_describe(struct counters *counters, const struct event *event, struct reason *state)
{
    int cpu;
    const enum gauge_state worst = read_everywhere(counters, record_on(counters, event), &cpu);

    if (counters_paused(counters))
        reason_set(state, 0, "paused");
    else if (cpu < 0)
        reason_set(state, 0, "no online CPU has this event");
    else if (worst == GAUGE_CLOSED)
        reason_set(state, 0, "cpu%d has no counters: %s", cpu, fleet_trouble(counters->fleet, cpu));
    else if (worst == GAUGE_STARVED)
        reason_set(state, 0,
                   "gets no time on the PMU of cpu%d: another tool or other events hold its counters", cpu);
    else if (worst == GAUGE_WAITING)
        reason_set(state, 0, "waiting for its first turn on the PMU of cpu%d", cpu);
    else
        reason_set(state, 0, "counting");
}
