#include "target/descriptors/process_groups.h"

#include "backend/groups.h"

/* The turns that are tried of a long rotation. */
enum {
    TURN_LIMIT = 16
};

/* In a turn the kernel takes the groups from `first` on, until one does not fit. Returns how many did. */
static size_t fill_turn(const struct vec *groups, size_t first, const struct host *host, int cpu,
                        struct vec *encodings)
{
    for (size_t taken = 0; taken < groups->count; taken++) {
        const struct group *group = groups->items[(first + taken) % groups->count];
        const size_t before = encodings->count;
        AUTO_CLEAR struct vec own = {0};

        group_encodings_on(host, &group->members, cpu, &own);
        vec_append_all(encodings, &own);
        if (taken > 0 && encodings->count > before && group_try_on_core(encodings, cpu) < 0) {
            encodings->count = before;
            return taken;
        }
    }
    return groups->count;
}

/* Gives the machine's counters in its emptiest turn. Returns how many turns it has. */
static size_t find_emptiest_turn(const struct vec *groups, const struct host *host, int cpu,
                                 struct vec *least)
{
    for (size_t first = 0; first < MIN(groups->count, TURN_LIMIT); first++) {
        AUTO_CLEAR struct vec encodings = {0};
        const size_t taken = fill_turn(groups, first, host, cpu, &encodings);

        if (first == 0 || encodings.count < least->count) {
            least->count = 0;
            vec_append_all(least, &encodings);
        }
        if (taken == groups->count)
            return 1;
    }
    return groups->count;
}

static bool can_run(const struct group *group, const struct vec *least, const struct host *host, int cpu)
{
    AUTO_CLEAR struct vec encodings = {0};

    group_encodings_on(host, &group->members, cpu, &encodings);
    if (encodings.count < 2)
        return true;
    vec_append_all(&encodings, least);
    return group_try_on_core(&encodings, cpu) == 0;
}

static bool have_common_factor(size_t a, size_t b)
{
    return b == 0 ? a > 1 : have_common_factor(b, a % b);
}

/*
 * The kernel rotates the machine's groups and a running thread's in step. If their numbers had a common
 * factor, some of the thread's would never come first in the turn that has room.
 */
static void add_spares(struct evlist *groups, size_t turns)
{
    const struct member *member = ((const struct group *)groups->groups.items[0])->members.items[0];

    for (size_t number = 1; have_common_factor(groups->groups.count, turns); number++) {
        struct group *group = evlist_add_group(groups, member_encoding(member));

        group->spare = number;
        vec_append(&group->members, member);
    }
}

/* At first they are the machine's groups on the core's PMU. */
static void fit_beside_machine(struct evlist *groups, const struct backend_env *env)
{
    const int cpu = host_first_cpu(env->host);
    const int driver = perf_hold_driver(cpu);
    AUTO_CLEAR struct vec least = {0};
    const size_t turns = find_emptiest_turn(&groups->groups, env->host, cpu, &least);

    vec_for_each (const struct group, group, &groups->groups)
        while (backend_has_time(env) && !can_run(group, &least, env->host, cpu) &&
               evlist_halve(groups, group))
            continue;
    add_spares(groups, turns);
    perf_sys_close(driver);
}

void process_groups_make(struct evlist *groups, const struct evlist *of_machine,
                         const struct backend_env *env)
{
    evlist_clear(groups);
    evlist_copy(groups, of_machine);
    vec_for_each (struct group, group, &groups->groups)
        if (!member_is_of_core_pmu(group->members.items[0]))
            group->members.count = 0;
    evlist_remove_off(groups);
    if (groups->groups.count > 0)
        fit_beside_machine(groups, env);

    vec_for_each (const struct evsel, evsel, &groups->evsels) {
        struct group *alone = NULL;

        for (size_t i = 0; i < evsel->event->operand_count && event_follows_tasks(evsel->event); i++) {
            if (member_is_of_core_pmu(&evsel->members[i]))
                continue;
            alone = alone ? alone : evlist_add_group(groups, &perf_dummy);
            vec_append(&alone->members, &evsel->members[i]);
        }
    }
}
