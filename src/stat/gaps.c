#include "stat/gaps.h"

#include "backend/sets.h"

/* The kernel tells of a CPU only once it has come or gone, which can take a part of this. */
#define HOTPLUG_TIME SECOND

void gaps_note_wanted(struct collector *collector)
{
    const uint64_t now = MAX(clock_now(), 1);

    table_for_each (struct evsel, evsel, &collector->evsels.by_index) {
        if (collector->paused || !backend_keeps(&collector->env, evsel)) {
            evsel->has_stopped = evsel->has_stopped || evsel->on || evsel->counting_since > 0;
            evsel->counting_since = evsel->whole_since = 0;
        } else if (evsel->counting_since == 0) {
            evsel->counting_since = now;
        }
    }
}

void gaps_note_cpus(struct collector *collector)
{
    struct pool *pools = collector->targets.pools;
    const uint64_t now = clock_now();
    struct target *target;

    vec_for_each (struct evsel, evsel, &collector->evlist.evsels)
        if (evsel->event->origin != ORIGIN_COMPONENT)
            evsel->whole_since = 0;
    for (struct pool *pool = pools; pool < pools + POOL_PERPROC; pool++) {
        TAILQ_FOREACH_REVERSE (target, &pool->ended, target_list, link) {
            if (target->ended_at + HOTPLUG_TIME < now)
                break;
            target_note_gap(target);
        }
    }
}

static bool is_whole(const struct collector *collector, const struct evsel *evsel)
{
    struct reason why;

    return evsel->counting_since > 0 && event_check_kinds(evsel->event, collector->env.host, &why) == 0 &&
           sets_check_all(collector_machine_sets(collector, evsel->event), evsel, &why) == 0;
}

void gaps_note_counters(struct collector *collector)
{
    const uint64_t now = MAX(clock_now(), 1);
    const uint64_t time_of_day = now + clock_epoch_offset();

    vec_for_each (struct evsel, evsel, &collector->evlist.evsels) {
        if (!is_whole(collector, evsel)) {
            evsel->whole_since = 0;
        } else if (evsel->whole_since == 0) {
            evsel->whole_since = now;
            evsel->whole_on = time_of_day;
        }
    }
}

void gaps_note_fault(struct evsel *evsel)
{
    if (evsel->whole_since == 0)
        return;
    evsel->whole_since = clock_now();
    evsel->whole_on = evsel->whole_since + clock_epoch_offset();
}
