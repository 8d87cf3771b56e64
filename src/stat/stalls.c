#include "stat/stalls.h"

#include "stat/evlist.h"

#define LEAST_PATIENCE (150 * MILLISECOND)

uint64_t stalls_patience(const struct collector *collector)
{
    return MAX(LEAST_PATIENCE, collector->evlist.groups.count * PATIENCE_PER_GROUP);
}

static bool split_all(struct evlist *evlist, const struct vec *stalled)
{
    bool has_split = false;

    vec_for_each (const struct group, group, stalled)
        has_split = evlist_halve(evlist, group) || has_split;
    return has_split;
}

static void find_of_machine(struct collector *collector, struct vec *stalled)
{
    vec_for_each (const struct group, group, &collector->evlist.groups) {
        vec_for_each (const struct sets, sets, &collector->machine) {
            if (group->leader == &perf_dummy || group->members.count < 2 ||
                sets->model.backend != &perf_cpu_backend)
                continue;
            table_for_each (struct counter_set, set, &sets->by_cpu)
                if (set->state && backend_has_time(set->env) &&
                    perf_cpu_stalled(set, group) >= stalls_patience(collector))
                    vec_include(stalled, group);
        }
    }
}

struct stalls stalls_split(struct collector *collector)
{
    const uint64_t patience = stalls_patience(collector);
    AUTO_CLEAR struct vec of_machine = {0};
    bool is_waiting = false;

    find_of_machine(collector, &of_machine);
    attributions_for_each (attribution, &collector->targets)
        is_waiting = attribution->ops->split_stalled(attribution, patience) || is_waiting;

    const uint64_t again_at = is_waiting ? clock_now() + patience : NEVER;
    return (struct stalls){split_all(&collector->evlist, &of_machine),
                           backend_has_time(&collector->env) ? again_at : 0};
}
