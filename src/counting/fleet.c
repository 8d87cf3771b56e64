#include "counting/fleet.h"

#include <errno.h>
#include <stdlib.h>

#include "counting/record.h"
#include "engine/meter.h"
#include "util/alloc.h"

#define TEND_INTERVAL (50 * MILLISECOND)
/* The kernel puts a waiting group on a free counter only at its next rotation. */
#define ONE_ROTATION (12 * MILLISECOND)

struct station {
    struct meter meter;
    struct progress progress;
    uint64_t batch; /* the last that the engine was asked to schedule together */
    uint64_t round;
};

struct fleet {
    struct common *common;
    const struct engine *engine;
    unsigned int origins;
    struct site site;
    struct vec stations; /* by CPU number */
    struct vec records;  /* by slot */
};

struct fleet *fleet_new(struct common *common, const struct engine *engine, unsigned int origins,
                        struct site site)
{
    struct fleet *fleet = alloc_array(1, sizeof(*fleet));

    *fleet = (struct fleet){.common = common, .engine = engine, .origins = origins, .site = site};
    return fleet;
}

void fleet_free(struct fleet *fleet)
{
    vec_for_each (struct station, station, &fleet->stations) {
        if (station) {
            meter_clear(&station->meter);
            free(station->progress.trouble);
        }
    }
    vec_free_items(&fleet->stations);
    vec_for_each (struct record, record, &fleet->records)
        if (record)
            record_free(record);
    vec_clear(&fleet->records);
    free(fleet);
}

static struct station *station_of(struct fleet *fleet, int cpu)
{
    struct station *station = vec_get(&fleet->stations, (size_t)cpu);

    if (!station) {
        station = alloc_array(1, sizeof(*station));
        station->meter = (struct meter){.engine = fleet->engine, .site = fleet->site};
        station->meter.site.cpu = cpu;
        vec_put(&fleet->stations, (size_t)cpu, station);
    }
    return station;
}

static struct record *record_of(struct fleet *fleet, const struct order *order)
{
    if (!vec_get(&fleet->records, order->slot))
        vec_put(&fleet->records, order->slot, record_new(order->event));
    return fleet->records.items[order->slot];
}

static bool covers(const struct fleet *fleet, const struct event *event, int cpu)
{
    const struct host *host = fleet->common->host;

    return (fleet->origins >> event->origin & 1) && cpu_list_has(host_online(host), cpu) &&
           event_covers(event, host, cpu);
}

static bool wants(const struct fleet *fleet, const struct order *order, int cpu)
{
    return order && roster_wants(&fleet->common->roster, order) && covers(fleet, order->event, cpu);
}

static void remove_surplus(struct fleet *fleet, struct station *station)
{
    struct vec surplus = {0};

    vec_for_each (const struct gauge, gauge, &station->meter.gauges)
        if (!wants(fleet, roster_find(&fleet->common->roster, gauge->event), station->meter.site.cpu))
            vec_append(&surplus, gauge);
    meter_remove(&station->meter, &surplus);
    vec_clear(&surplus);
    if (station->meter.lost)
        meter_clear(&station->meter);
}

/* Takes the orders from *next on that go to the engine in one step. */
static int add_batch(struct fleet *fleet, struct station *station, size_t *next, struct reason *why)
{
    const struct vec *on = &fleet->common->roster.on;
    const uint64_t batch = ((const struct order *)on->items[*next])->batch;
    const int cpu = station->meter.site.cpu;
    struct vec gauges = {0};
    bool has_work = false;

    for (; *next < on->count; (*next)++) {
        const struct order *order = on->items[*next];

        if (order->batch != batch && fleet->engine->schedules_together)
            break;
        if (!wants(fleet, order, cpu))
            continue;

        const struct gauge *gauge = record_gauge(record_of(fleet, order), cpu);
        vec_append(&gauges, gauge);
        has_work = has_work || order->batch > station->batch || gauge_state(gauge) == GAUGE_CLOSED;
    }

    const int error = has_work ? meter_add(&station->meter, &gauges, why) : 0;
    vec_clear(&gauges);
    return error;
}

static int check_exclusive(struct fleet *fleet, struct station *station, struct reason *why)
{
    if (meter_runs_everything(&station->meter))
        return 0;
    fleet->common->clock->sleep(ONE_ROTATION);
    if (meter_runs_everything(&station->meter))
        return 0;
    return reason_set(
        why, -ENOSPC,
        "the events do not all fit the PMU of cpu%d, where the NMI watchdog or another tool holds "
        "counters; use fewer, or keep papi.control.multiplex at 1",
        station->meter.site.cpu);
}

/* One batch that fails does not keep the others out. */
static int station_sync(struct fleet *fleet, struct station *station, struct reason *why)
{
    struct common *common = fleet->common;
    int result = 0;

    remove_surplus(fleet, station);
    for (size_t next = 0; next < common->roster.on.count;) {
        const int error = add_batch(fleet, station, &next, why);

        result = error < 0 ? error : result;
    }
    station->batch = common->roster.last_batch;
    if (result == 0 && common->exclusive && !fleet->site.in_cgroup)
        result = check_exclusive(fleet, station, why);
    return progress_note(&station->progress, common, result, why);
}

int fleet_sync(struct fleet *fleet, struct reason *why)
{
    struct common *common = fleet->common;
    const struct cpu_list *online = host_online(common->host);

    /* First, because the kernel has moved their uncore counters to a CPU that is about to open its own. */
    vec_for_each (struct station, station, &fleet->stations)
        if (station && !cpu_list_has(online, station->meter.site.cpu))
            meter_clear(&station->meter);

    for (int cpu = cpu_list_next(online, 0); cpu >= 0 && common_has_time(common);
         cpu = cpu_list_next(online, cpu + 1)) {
        struct station *station = station_of(fleet, cpu);
        const int error = progress_is_due(&station->progress, common) ? station_sync(fleet, station, why) : 0;

        if (error < 0)
            return error;
        if (meter_tend(&station->meter))
            common_wake_in(common, TEND_INTERVAL);
        if (station->meter.lost) {
            station->progress.version = 0;
            common_wake_in(common, TEND_INTERVAL);
        }
    }
    return 0;
}

void fleet_give_up(struct fleet *fleet, const struct cpu_list *cpus)
{
    vec_for_each (struct station, station, &fleet->stations)
        if (station && cpu_list_has(cpus, station->meter.site.cpu))
            station->meter.lost = true;
}

void fleet_zero(struct fleet *fleet)
{
    vec_for_each (struct record, record, &fleet->records)
        if (record)
            record_zero(record);
}

static enum gauge_state read_cpu(struct fleet *fleet, struct record *record, int cpu)
{
    struct station *station = station_of(fleet, cpu);
    struct gauge *gauge = record_gauge(record, cpu);

    if (station->round != fleet->common->round)
        meter_expire(&station->meter);
    station->round = fleet->common->round;
    meter_read(&station->meter, gauge);
    if (station->meter.lost) {
        struct reason why;

        station_sync(fleet, station, &why);
        meter_read(&station->meter, gauge);
    }

    const enum gauge_state state = gauge_state(gauge);
    /* The engine may be able to split a group that does not run. */
    if (state == GAUGE_WAITING || state == GAUGE_STARVED)
        common_wake_in(fleet->common, 0);
    return state;
}

static void describe(struct fleet *fleet, enum gauge_state state, int cpu, struct reason *words)
{
    if (cpu < 0)
        reason_set(words, 0, "no online CPU has this event");
    else if (state == GAUGE_CLOSED)
        reason_set(words, 0, "cpu%d has no counters: %s", cpu,
                   progress_trouble(&station_of(fleet, cpu)->progress));
    else if (state == GAUGE_STARVED)
        reason_set(words, 0,
                   "gets no time on the PMU of cpu%d: another tool or other events hold its counters", cpu);
    else if (state == GAUGE_WAITING)
        reason_set(words, 0, "waiting for its first turn on the PMU of cpu%d", cpu);
    else
        reason_set(words, 0, "counting");
}

enum gauge_state fleet_read(struct fleet *fleet, const struct order *order, struct reason *words)
{
    struct record *record = record_of(fleet, order);
    enum gauge_state worst = GAUGE_CLOSED;
    int where = -1;

    cpu_list_for_each (cpu, host_online(fleet->common->host)) {
        if (!covers(fleet, order->event, cpu))
            continue;

        const enum gauge_state state = read_cpu(fleet, record, cpu);
        if (where < 0 || state > worst) {
            worst = state;
            where = cpu;
        }
    }
    if (words)
        describe(fleet, worst, where, words);
    return worst;
}

bool fleet_cpu_value(struct fleet *fleet, const struct order *order, int cpu, uint64_t *value)
{
    struct record *record = record_of(fleet, order);

    if (!covers(fleet, order->event, cpu) || read_cpu(fleet, record, cpu) != GAUGE_COUNTING)
        return false;
    *value = record_cpu_total(record, cpu);
    return true;
}

uint64_t fleet_total(struct fleet *fleet, const struct order *order)
{
    struct record *record = vec_get(&fleet->records, order->slot);

    return record ? record_total(record) : 0;
}

struct reading fleet_times(struct fleet *fleet, const struct order *order)
{
    return record_times(record_of(fleet, order));
}
