#include "events/generic.h"

#include <linux/perf_event.h>

#define HARDWARE(config) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config
#define SOFTWARE(config) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config

static const struct generic {
    uint32_t type;
    uint64_t config;
    const char *name;
    const char *summary;
} generics[] = {
    {HARDWARE(CPU_CYCLES), "CYCLES", "Cycles in which the core was not halted"},
    {HARDWARE(INSTRUCTIONS), "INSTRUCTIONS", "Instructions that were completed"},
    {HARDWARE(CACHE_REFERENCES), "CACHE-REFERENCES", "Accesses to a cache; which one differs by CPU"},
    {HARDWARE(CACHE_MISSES), "CACHE-MISSES", "Misses in a cache; which one differs by CPU"},
    {HARDWARE(BRANCH_INSTRUCTIONS), "BRANCH-INSTRUCTIONS", "Branches that were completed"},
    {HARDWARE(BRANCH_MISSES), "BRANCH-MISSES", "Branches that were mispredicted"},
    {HARDWARE(BUS_CYCLES), "BUS-CYCLES", "Cycles of the bus clock"},
    {HARDWARE(STALLED_CYCLES_FRONTEND), "STALLED-CYCLES-FRONTEND", "Cycles in which the front end stalled"},
    {HARDWARE(STALLED_CYCLES_BACKEND), "STALLED-CYCLES-BACKEND", "Cycles in which the back end stalled"},
    {HARDWARE(REF_CPU_CYCLES), "REF-CYCLES", "Cycles at a fixed rate, while the core was not halted"},
    {SOFTWARE(CPU_CLOCK), "CPU-CLOCK", "Time on a CPU, by that CPU's timer"},
    {SOFTWARE(TASK_CLOCK), "TASK-CLOCK", "Time for which tasks ran; for the machine it includes idle time"},
    {SOFTWARE(PAGE_FAULTS), "PAGE-FAULTS", "Page faults of every kind"},
    {SOFTWARE(PAGE_FAULTS_MIN), "MINOR-FAULTS", "Page faults that needed no disk"},
    {SOFTWARE(PAGE_FAULTS_MAJ), "MAJOR-FAULTS", "Page faults that waited for a disk"},
    {SOFTWARE(CONTEXT_SWITCHES), "CONTEXT-SWITCHES", "Switches from one task to another"},
    {SOFTWARE(CGROUP_SWITCHES), "CGROUP-SWITCHES", "Switches to a task of another cgroup"},
    {SOFTWARE(CPU_MIGRATIONS), "CPU-MIGRATIONS", "Moves of a task to another CPU"},
};

void generic_describe(struct event *event)
{
    const char *name = text_after(event->spelling, "perf::");

    if (!name || event->operand_count != 1)
        return;

    const struct encoding *encoding = &event->operands[0].encoding;
    /* Each cache event is also there as a cache with unit masks. */
    event->is_synonym = encoding->type == PERF_TYPE_HW_CACHE && text_after(name, "PERF_COUNT_");
    for (const struct generic *generic = generics; generic < generics + COUNT_OF(generics); generic++) {
        if (generic->type != encoding->type || generic->config != encoding->config)
            continue;
        event->is_synonym = strcmp(name, generic->name) != 0;
        free(event->summary);
        event->summary = alloc_text(generic->summary);
    }
}
