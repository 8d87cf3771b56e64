#include "events/portable.h"

#include <fnmatch.h>

#include "sys/cpu_model.h"

static const struct portable {
    const char *name;
    const char *summary;
    const char *unit_name;
    enum unit unit;
    enum origin origin;
} portables[] = {
    {"topdown_slots", "Slots in which the core could have issued an operation", NULL, UNIT_COUNT,
     ORIGIN_CORE},
    {"topdown_retiring", "Slots that did useful work", NULL, UNIT_COUNT, ORIGIN_CORE},
    {"topdown_bad_speculation", "Slots lost to work that was thrown away, as after a mispredicted branch",
     NULL, UNIT_COUNT, ORIGIN_CORE},
    {"topdown_frontend_bound", "Slots lost waiting for instructions", NULL, UNIT_COUNT, ORIGIN_CORE},
    {"topdown_backend_bound", "Slots lost waiting for data or for an execution unit", NULL, UNIT_COUNT,
     ORIGIN_CORE},
    {"memory_read_bytes", "Bytes that the memory controllers have read", "bytes", UNIT_BYTES, ORIGIN_UNCORE},
    {"memory_write_bytes", "Bytes that the memory controllers have written", "bytes", UNIT_BYTES,
     ORIGIN_UNCORE},
    {"energy_package", "Joules that the CPU packages have used", "Joules", UNIT_OTHER, ORIGIN_UNCORE},
    {"energy_dram", "Joules that the memory has used", "Joules", UNIT_OTHER, ORIGIN_UNCORE},
    {"frequency_cycles", "Cycles in which the CPU was not idle", NULL, UNIT_COUNT, ORIGIN_CORE},
    {"frequency_time", "Time in which the CPU was not idle", NULL, UNIT_NANOSECONDS, ORIGIN_CORE},
    {"misses_branch", "Mispredicted branches of every kind", NULL, UNIT_COUNT, ORIGIN_CORE},
    {"misses_l1d", "Loads that missed the L1 data cache", NULL, UNIT_COUNT, ORIGIN_CORE},
    {"misses_llc", "Loads that missed the last-level cache", NULL, UNIT_COUNT, ORIGIN_CORE},
    {"misses_dtlb", "Loads that missed every level of the TLB", NULL, UNIT_COUNT, ORIGIN_CORE},
    {"loads_retired", "Loads that were completed", NULL, UNIT_COUNT, ORIGIN_CORE},
};

static void set_unit(struct event *event, enum unit unit, const char *unit_name)
{
    free(event->unit_name);
    event->unit = unit;
    event->unit_name = unit_name ? alloc_text(unit_name) : NULL;
    event->number = unit == UNIT_OTHER ? NUMBER_REAL : NUMBER_UNSIGNED;
}

void portable_enumerate(struct vec *events)
{
    for (size_t i = 0; i < COUNT_OF(portables); i++) {
        struct event *event = event_new(portables[i].name, portables[i].summary);

        event->is_portable = event->from_kernel = true;
        event->origin = portables[i].origin;
        event->refusal = alloc_text("no file describes it for this CPU");
        set_unit(event, portables[i].unit, portables[i].unit_name);
        vec_append(events, event);
    }
}

bool portable_is_replaceable(const struct event *event)
{
    return event->is_portable || event->is_replacement ||
           (event->preset >= 0 && fnmatch("[FSD]P_OPS", event->name, 0) == 0);
}

static int count_in_nanoseconds(struct event *sum, struct reason *why)
{
    const double hz = cpu_model_reference_hz();

    if (hz < 1)
        return reason_set(why, -EOPNOTSUPP, "the rate of this CPU's reference clock is not known");
    for (size_t i = 0; i < sum->operand_count; i++)
        sum->operands[i].weight *= SECOND / hz;
    alloc_append(&sum->notes, "It counts ticks of the reference clock, which runs at %.0f MHz.\n", hz / 1e6);
    return 0;
}

int portable_adapt(struct event *sum, const struct event *counter, struct reason *why)
{
    const bool is_in_ticks = counter->unit == UNIT_NANOSECONDS && sum->unit == UNIT_COUNT;

    if (sum->unit_name && (sum->unit != counter->unit || !counter->unit_name ||
                           strcasecmp(sum->unit_name, counter->unit_name) != 0))
        return reason_set(why, -EINVAL, "%s cannot be made of events that count %s", counter->name,
                          reason_quote(sum->unit_name).text);
    set_unit(sum, counter->unit, counter->unit_name);
    free(sum->summary);
    sum->summary = alloc_text(counter->summary);
    return is_in_ticks ? count_in_nanoseconds(sum, why) : 0;
}
