#include "stat/read.h"

#include "stat/attribution.h"
#include "stat/limits.h"
#include "stat/sets.h"

static bool read_set(struct collector *collector, struct counter_set *set, const struct evsel *evsel,
                     struct reason *why)
{
    const int error = set ? set->backend->read(set, evsel, why) : -ENODATA;

    if (error == -EINPROGRESS)
        reason_set(
            why, error,
            "reading all counters takes longer than pmcd waits; fetch fewer instances, or attach fewer");
    if (error < 0 || !set->stopped)
        return error == 0;
    cpu_list_add(&collector->stopped_cpus, set->cpu);
    reason_set(why, -ENODEV, "the counters of cpu%d have stopped, and are being opened again", set->cpu);
    return false;
}

/* The request that starts an event gets its total so far, also if the event must wait for the PMU. */
static enum count_state settle(const struct collector *collector, struct count *count,
                               const struct evsel *evsel)
{
    const enum count_state state = count_settle(count, evsel->event);

    return state == COUNT_WAITING && evsel->started_in == collector->request ? COUNT_CURRENT : state;
}

const struct count *read_cpu(struct collector *collector, const struct sets *sets, const struct evsel *evsel,
                             int cpu, struct reason *why)
{
    if (!read_set(collector, sets_find_counting(sets, cpu, evsel, why), evsel, why))
        return NULL;

    struct count *count = counts_get(&collector->counts, cpu, evsel);
    const enum count_state state = settle(collector, count, evsel);
    long double latest;
    if (state == COUNT_STARVED) {
        collector->is_starved = true;
        reason_set(why, 0, "gets no time on the PMU of cpu%d: another tool or other events hold its counters",
                   cpu);
    } else if (state == COUNT_WAITING) {
        reason_set(why, 0, "waiting for its first turn on the PMU of cpu%d", cpu);
    } else if (count->fell) {
        reason_set(why, 0, "it fell, so it is no counter; give it an alias with ! in the config");
    } else if (evsel->event->instant && !count_latest(count, evsel->event, &latest)) {
        reason_set(why, 0, "the kernel has no valid reading of it on cpu%d", cpu);
    } else {
        return count;
    }
    return NULL;
}

static bool read_descriptors(struct collector *collector, const struct target *target,
                             const struct evsel *evsel, struct reason *why)
{
    if (target->is_live && !target->has_room) {
        limits_explain(target->no_room, why);
        return false;
    }
    if (target->is_live && !sets_all_count(&target->sets, evsel, why))
        return false;
    table_for_each (struct counter_set, set, &target->sets.by_cpu)
        if (set->state && !read_set(collector, set, evsel, why))
            return false;
    return true;
}

/* Only a read of the machine's counters shows that a CPU's have stopped. It is done once for all targets. */
static bool read_lent(struct collector *collector, const struct evsel *evsel, struct reason *why)
{
    const struct host *host = collector->env.host;
    uint64_t *generation = table_get(&collector->lent_read_in, evsel->slot);

    if (!generation)
        generation = table_put(&collector->lent_read_in, evsel->slot, ALLOC(uint64_t, 0));
    if (*generation == collector->env.generation)
        return true;

    const struct sets *sets = collector_machine_sets(collector, evsel->event);
    cpu_list_for_each (cpu, host_online(host))
        if (event_covers(evsel->event, host, cpu) &&
            !read_set(collector, sets_find_counting(sets, cpu, evsel, why), evsel, why))
            return false;
    *generation = collector->env.generation;
    return true;
}

static bool read_with_bpf(struct collector *collector, const struct target *target, const struct evsel *evsel,
                          struct reason *why)
{
    if (!read_lent(collector, evsel, why) || !target_counts(target, collector->env.bpf, evsel, why))
        return false;
    attribution_read(collector, target->kind);

    const int error = collector->env.bpf->close_error;
    if (error < 0)
        reason_set(why, error, "BPF cannot read the counters (%s)", strerror(-error));
    return error == 0;
}

const struct count *read_target(struct collector *collector, struct target *target, const struct evsel *evsel,
                                struct reason *why)
{
    if (!(target->uses_bpf ? !target->is_live || read_with_bpf(collector, target, evsel, why)
                           : read_descriptors(collector, target, evsel, why)))
        return NULL;

    /* Most processes sleep, and need no memory for that. */
    static const struct count nothing;
    if (!counts_find(&target->counts, 0, evsel))
        return &nothing;

    struct count *count = counts_get(&target->counts, 0, evsel);
    const enum count_state state = settle(collector, count, evsel);
    if (state == COUNT_CURRENT)
        return count;
    collector->is_starved =
        collector->is_starved ||
        (target->is_live && (target->process || target->uses_bpf) && state == COUNT_STARVED);
    if (target->process && !target->uses_bpf)
        reason_set(
            why, 0,
            "the machine's counters leave none for it; enable fewer hardware events, or attach its cgroup");
    else if (state == COUNT_STARVED)
        reason_set(why, 0, "gets no time on the PMU: another tool or other events hold its counters");
    else if (target->is_live)
        reason_set(why, 0, "waiting for its first turn on the PMU");
    else
        reason_set(why, 0, "it ran only while other events had their turn on the PMU");
    return NULL;
}
