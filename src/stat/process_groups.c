#include "stat/process_groups.h"

#include "stat/evlist.h"
#include "stat/schedule.h"

/* What is on the PMU at least: all the machine's counters if they fit, or else its smallest group. */
static void collect_least(const struct evlist *evlist, const struct host *host, int cpu, struct vec *least)
{
    AUTO_CLEAR struct vec all = {0};

    vec_for_each (const struct group, group, &evlist->groups) {
        AUTO_CLEAR struct vec encodings = {0};

        if (!member_is_of_core_pmu(group->members.items[0]))
            continue;
        schedule_encodings_on(host, &group->members, cpu, &encodings);
        schedule_encodings_on(host, &group->members, cpu, &all);
        if (least->count == 0 || encodings.count < least->count) {
            least->count = 0;
            vec_append_all(least, &encodings);
        }
    }
    if (all.count > least->count && schedule_try_core_group(&all, cpu) == 0) {
        least->count = 0;
        vec_append_all(least, &all);
    }
}

static bool can_run(const struct group *group, const struct vec *least, const struct host *host, int cpu)
{
    AUTO_CLEAR struct vec encodings = {0};

    schedule_encodings_on(host, &group->members, cpu, &encodings);
    if (encodings.count < 2)
        return true;
    vec_append_all(&encodings, least);
    return schedule_try_core_group(&encodings, cpu) == 0;
}

static void halve_until_they_run(struct evlist *groups, const struct evlist *of_machine,
                                 const struct backend_env *env)
{
    const int cpu = host_first_cpu(env->host);
    const int driver = perf_hold_driver(cpu);
    AUTO_CLEAR struct vec least = {0};

    collect_least(of_machine, env->host, cpu, &least);
    vec_for_each (const struct group, group, &groups->groups)
        while (backend_has_time(env) && !can_run(group, &least, env->host, cpu) &&
               schedule_split(groups, group))
            continue;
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
        halve_until_they_run(groups, of_machine, env);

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
