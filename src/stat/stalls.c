#include "stat/stalls.h"

#include "stat/evlist.h"

/* The kernel gives the next group a turn every 1 to 20 ms, and other tools' groups are in the queue too. */
#define PATIENCE_PER_GROUP (25 * MILLISECOND)
#define LEAST_PATIENCE (150 * MILLISECOND)

static size_t count_core_groups(const struct evlist *evlist)
{
    size_t count = 0;

    vec_for_each (const struct group, group, &evlist->groups)
        count += member_is_of_core_pmu(group->members.items[0]);
    return count;
}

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

/* Returns whether one is waiting, though not for too long yet. */
static bool find_of_processes(struct collector *collector, struct vec *stalled)
{
    /* A process's group runs only in those of its turns in which the machine's leave room. */
    const size_t turns = count_core_groups(&collector->evlist) * count_core_groups(&collector->of_processes);
    const uint64_t patience = MAX(stalls_patience(collector), MIN(turns * PATIENCE_PER_GROUP, SECOND));
    bool is_waiting = false;

    vec_for_each (const struct target, target, &collector->targets.live) {
        struct counter_set *set = target->process ? table_get(&target->sets.by_cpu, 0) : NULL;

        vec_for_each (const struct group, group, &collector->of_processes.groups) {
            if (!set || !set->state || group->leader == &perf_dummy || group->spare)
                continue;

            bool has_grown = false;
            if (perf_thread_stalled(set, group, &has_grown) >= patience)
                vec_include(stalled, group);
            else
                is_waiting = is_waiting || has_grown;
        }
    }
    return is_waiting;
}

struct stalls stalls_split(struct collector *collector)
{
    AUTO_CLEAR struct vec of_machine = {0};
    AUTO_CLEAR struct vec of_processes = {0};

    find_of_machine(collector, &of_machine);

    const bool is_waiting = find_of_processes(collector, &of_processes);
    const uint64_t again_at = is_waiting ? clock_now() + stalls_patience(collector) : NEVER;
    return (struct stalls){split_all(&collector->evlist, &of_machine),
                           split_all(&collector->of_processes, &of_processes),
                           backend_has_time(&collector->env) ? again_at : 0};
}
