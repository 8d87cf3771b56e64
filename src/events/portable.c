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

#define PART "The part in the fraction of "
#define WHOLE "The whole in the fraction of "

/* Plain counts of the core. Some shares are products, so they cannot be counters, and these are their
 * operands. */
static const struct {
    const char *name;
    const char *summary;
} deeper[] = {
    {"topdown2_fetch_latency", "Slots lost in cycles in which the front end delivered nothing"},
    {"topdown2_mispredicts_part", PART "bad speculation that is due to mispredicted branches"},
    {"topdown2_mispredicts_whole", WHOLE "bad speculation that is due to mispredicted branches"},
    {"topdown2_memory_part", PART "the back end's loss that is due to memory"},
    {"topdown2_memory_whole", WHOLE "the back end's loss that is due to memory"},
    {"topdown2_memory_extra",
     "What adds to topdown2_memory_whole, times the share that retires; 0 on most CPUs"},
    {"topdown2_heavy_part", PART "retiring that is heavy operations"},
    {"topdown2_heavy_whole", WHOLE "retiring that is heavy operations"},
    {"topdown2_heavy_extra_part", "The part in a second fraction of heavy operations; 0 on most CPUs"},
    {"topdown2_heavy_extra_whole", "The whole in a second fraction of heavy operations"},
    {"stalled_cycles", "All the cycles, stalled or not, of which the stalls are shares"},
    {"stalled_memory", "Cycles stalled on a load, wherever its data is"},
    {"stalled_l1", "Cycles stalled on a load that has not missed the L1 data cache"},
    {"stalled_l2", "Cycles stalled on a load that has missed L1, and not L2"},
    {"stalled_l3", "Cycles stalled on a load that has missed L2, and not L3"},
    {"stalled_dram", "Cycles stalled on a load that has missed the last-level cache"},
    {"stalled_store", "Cycles stalled on stores"},
    {"stalled_l2_part", PART "stalled_l2 that is due to L2 itself"},
    {"stalled_l2_extra", "What is added to stalled_l2_part to make its whole; 0 on most CPUs"},
    {"stalled_l2_extra_part", "The part in the fraction of stalled_l2_extra that is added"},
    {"stalled_l2_extra_whole", "The whole in the fraction of stalled_l2_extra that is added"},
};

static void set_unit(struct event *event, enum unit unit, const char *unit_name)
{
    free(event->unit_name);
    event->unit = unit;
    event->unit_name = unit_name ? alloc_text(unit_name) : NULL;
    event->number = unit == UNIT_OTHER ? NUMBER_REAL : NUMBER_UNSIGNED;
}

static struct event *new_portable(const struct portable *portable)
{
    struct event *event = event_new(portable->name, portable->summary);

    event->is_portable = event->from_kernel = true;
    event->origin = portable->origin;
    event->refusal = alloc_text("no file describes it for this CPU");
    set_unit(event, portable->unit, portable->unit_name);
    return event;
}

void portable_enumerate(struct vec *events)
{
    for (size_t i = 0; i < COUNT_OF(portables); i++)
        vec_append(events, new_portable(&portables[i]));
    for (size_t i = 0; i < COUNT_OF(deeper); i++)
        vec_append(events, new_portable(&(struct portable){deeper[i].name, deeper[i].summary, NULL,
                                                           UNIT_COUNT, ORIGIN_CORE}));
}

bool portable_is_deeper(const struct event *event)
{
    for (size_t i = 0; i < COUNT_OF(deeper) && event->is_portable; i++)
        if (strcmp(deeper[i].name, event->name) == 0)
            return true;
    return false;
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
