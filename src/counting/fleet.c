#include "counting/fleet.h"

#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "engine/meter.h"

/* pmcd drops an agent that takes 5 s over a request, and undoing the work takes time as well. */
#define WORK_BUDGET (2 * SECOND)
#define RETRY_AFTER SECOND
/* The kernel puts a waiting group on a free counter only at its next rotation. */
#define ONE_ROTATION (12 * MILLISECOND)

struct station {
    struct meter meter;
    bool open;         /* the meter has every record that it should */
    uint64_t retry_at; /* of a closed station; 0 unless opening it failed */
    char *trouble;
};

struct fleet {
    const struct engine *engine;
    struct host *host;
    const struct clock *clock;
    struct list stations; /* by CPU number */
    struct list records;  /* those of one batch are adjacent */
    uint64_t last_batch;
    bool paused;
};

struct fleet *fleet_new(const struct engine *engine, struct host *host, const struct clock *clock)
{
    struct fleet *fleet = alloc_array(1, sizeof(*fleet));

    *fleet = (struct fleet){.engine = engine, .host = host, .clock = clock};
    return fleet;
}

void fleet_free(struct fleet *fleet)
{
    fleet_pause(fleet);
    list_free_items(&fleet->stations);
    list_clear(&fleet->records);
    free(fleet);
}

const struct list *fleet_records(const struct fleet *fleet)
{
    return &fleet->records;
}

bool fleet_paused(const struct fleet *fleet)
{
    return fleet->paused;
}

bool fleet_covers(const struct fleet *fleet, const struct record *record, int cpu)
{
    return record->event->kinds & host_kind_of(fleet->host, cpu);
}

static struct station *station_of(struct fleet *fleet, int cpu)
{
    struct station *station = list_get(&fleet->stations, (size_t)cpu);

    if (!station) {
        station = alloc_array(1, sizeof(*station));
        station->meter = (struct meter){.engine = fleet->engine, .cpu = cpu};
        list_put(&fleet->stations, (size_t)cpu, station);
    }
    return station;
}

static void station_close(struct station *station)
{
    meter_clear(&station->meter);
    free(station->trouble);
    *station = (struct station){.meter = station->meter};
}

static void collect_gauges(struct fleet *fleet, const struct list *records, int cpu, struct list *gauges)
{
    list_for_each (struct record, record, records)
        if (fleet_covers(fleet, record, cpu))
            list_append(gauges, record_gauge(record, cpu));
}

static int station_add(struct fleet *fleet, struct station *station, const struct list *records,
                       struct reason *why)
{
    struct list gauges = {0};

    collect_gauges(fleet, records, station->meter.cpu, &gauges);
    const int error = meter_add(&station->meter, &gauges, why);
    list_clear(&gauges);
    return error;
}

/* The records from `first` on that go to the engine in one step. */
static struct list batch_at(const struct fleet *fleet, size_t first)
{
    struct list batch = {.items = &fleet->records.items[first], .count = 1};
    const struct record *head = batch.items[0];

    while (first + batch.count < fleet->records.count &&
           (!fleet->engine->schedules_together ||
            ((const struct record *)batch.items[batch.count])->batch == head->batch))
        batch.count++;
    return batch;
}

static int station_open(struct fleet *fleet, struct station *station, struct reason *why)
{
    station_close(station);
    for (size_t first = 0; first < fleet->records.count;) {
        const struct list batch = batch_at(fleet, first);
        const int error = station_add(fleet, station, &batch, why);

        if (error < 0) {
            station_close(station);
            station->trouble = alloc_text(why->text);
            station->retry_at = fleet->clock->now() + RETRY_AFTER;
            return error;
        }
        first += batch.count;
    }
    station->open = true;
    return 0;
}

static void station_recover(struct fleet *fleet, struct station *station)
{
    struct reason why;

    if (!station->meter.lost)
        return;
    station_close(station);
    if (cpu_list_has(host_online(fleet->host), station->meter.cpu))
        station_open(fleet, station, &why);
}

static int station_check_exclusive(struct fleet *fleet, struct station *station, struct reason *why)
{
    if (meter_runs_everything(&station->meter))
        return 0;
    fleet->clock->sleep(ONE_ROTATION);
    if (meter_runs_everything(&station->meter))
        return 0;
    return reason_set(
        why, -ENOSPC,
        "the events do not all fit the PMU of cpu%d, where the NMI watchdog or another tool holds "
        "counters; use fewer, or keep papi.control.multiplex at 1",
        station->meter.cpu);
}

/* Opens what it can in the time of one request, and leaves the rest to fleet_tend(). */
static int open_stations(struct fleet *fleet, bool exclusive, struct reason *why)
{
    const uint64_t start = fleet->clock->now();
    int result = 0;

    cpu_list_for_each (cpu, host_online(fleet->host)) {
        struct station *station = station_of(fleet, cpu);

        if (station->open || station->retry_at > start)
            continue;
        if (fleet->clock->now() - start > WORK_BUDGET)
            break;

        int error = station_open(fleet, station, why);
        if (error == 0 && exclusive && result == 0)
            error = station_check_exclusive(fleet, station, why);
        if (error < 0)
            result = error;
    }
    return result;
}

static void remove_from_stations(struct fleet *fleet, const struct list *records)
{
    list_for_each (struct station, station, &fleet->stations) {
        struct list gauges = {0};

        if (!station || !station->open)
            continue;
        collect_gauges(fleet, records, station->meter.cpu, &gauges);
        meter_remove(&station->meter, &gauges);
        list_clear(&gauges);
        station_recover(fleet, station);
    }
}

static int add_to_stations(struct fleet *fleet, const struct list *records, bool exclusive,
                           struct reason *why)
{
    const uint64_t start = fleet->clock->now();

    list_for_each (struct station, station, &fleet->stations) {
        if (!station || !station->open)
            continue;
        if (fleet->clock->now() - start > WORK_BUDGET)
            return reason_set(
                why, -ETIMEDOUT,
                "opening %zu events on every CPU takes longer than pmcd waits; enable fewer at a "
                "time",
                records->count);

        int error = station_add(fleet, station, records, why);
        if (error == 0 && exclusive)
            error = station_check_exclusive(fleet, station, why);
        if (error < 0)
            return error;
    }
    return 0;
}

int fleet_add(struct fleet *fleet, const struct list *records, bool exclusive, struct reason *why)
{
    const int error = add_to_stations(fleet, records, exclusive, why);

    if (error < 0) {
        struct list fresh = {0};

        list_for_each (const struct record, record, records)
            if (!record->on)
                list_append(&fresh, record);
        remove_from_stations(fleet, &fresh);
        list_clear(&fresh);
        return error;
    }

    fleet->last_batch++;
    list_for_each (struct record, record, records) {
        if (record->on)
            list_remove(&fleet->records, record);
        list_append(&fleet->records, record);
        record->on = true;
        record->batch = fleet->last_batch;
    }
    return 0;
}

void fleet_remove(struct fleet *fleet, const struct list *records)
{
    list_for_each (struct record, record, records) {
        list_remove(&fleet->records, record);
        record->on = false;
    }
    remove_from_stations(fleet, records);
}

void fleet_pause(struct fleet *fleet)
{
    list_for_each (struct station, station, &fleet->stations)
        if (station)
            station_close(station);
    fleet->paused = true;
}

int fleet_resume(struct fleet *fleet, bool exclusive, struct reason *why)
{
    const int error = open_stations(fleet, exclusive, why);

    fleet->paused = false;
    if (error < 0)
        fleet_pause(fleet);
    return error;
}

void fleet_refresh(struct fleet *fleet)
{
    struct reason why;

    host_refresh(fleet->host);
    list_for_each (struct station, station, &fleet->stations) {
        if (!station)
            continue;
        if (station->meter.lost || !cpu_list_has(host_online(fleet->host), station->meter.cpu))
            station_close(station);
        meter_expire(&station->meter);
    }
    if (!fleet->paused)
        open_stations(fleet, false, &why);
}

void fleet_inspect(struct fleet *fleet)
{
    list_for_each (struct station, station, &fleet->stations)
        if (station)
            meter_read_all(&station->meter);
    fleet_refresh(fleet);
}

bool fleet_tend(struct fleet *fleet)
{
    bool closed = false;
    bool again = false;

    if (fleet->paused || fleet->records.count == 0)
        return false;
    cpu_list_for_each (cpu, host_online(fleet->host)) {
        struct station *station = station_of(fleet, cpu);

        if (meter_tend(&station->meter))
            again = true;
        if (!station->open || station->meter.lost)
            closed = true;
    }
    if (closed)
        fleet_refresh(fleet);
    return again || closed;
}

enum gauge_state fleet_read(struct fleet *fleet, struct record *record, int cpu)
{
    struct station *station = station_of(fleet, cpu);
    struct gauge *gauge = record_gauge(record, cpu);

    meter_read(&station->meter, gauge);
    if (station->meter.lost) {
        station_recover(fleet, station);
        meter_read(&station->meter, gauge);
    }
    return gauge_state(gauge);
}

const char *fleet_trouble(struct fleet *fleet, int cpu)
{
    const char *trouble = station_of(fleet, cpu)->trouble;

    return trouble ? trouble : "they are still being opened";
}
