#include "stat/schedule.h"

#include "stat/evlist.h"

/* Each member that joins costs the kernel a walk over the others. */
enum {
    SOFTWARE_GROUP_LIMIT = 512
};

struct schedule {
    struct evlist *evlist;
    const struct backend_env *env;
    uint64_t filling; /* the id of the last group that was made for this store */
};

/* Members can share a group only if this is the same. */
static uint32_t pmu_of(const struct member *member)
{
    const struct encoding *encoding = member_encoding(member);

    if (encoding_is_software(encoding))
        return PERF_TYPE_SOFTWARE;
    return member->evsel->event->origin == ORIGIN_UNCORE ? encoding->type : PERF_TYPE_HARDWARE;
}

void schedule_encodings_on(const struct host *host, const struct vec *members, int cpu, struct vec *encodings)
{
    vec_for_each (const struct member, member, members)
        if (pmu_of(member) != PERF_TYPE_SOFTWARE && event_covers(member->evsel->event, host, cpu))
            encoding_include(encodings, member_encoding(member));
}

int schedule_try_core_group(const struct vec *encodings, int cpu)
{
    AUTO_CLEAR struct vec all = {0};

    vec_append_all(&all, encodings);
    if (perf_sys_has_watchdog())
        vec_append(&all, &perf_cycles);

    return perf_try_group(&all, cpu);
}

/* It tries one CPU of each kind. Out of time, nothing fits, and so each counter takes its own turns. */
static bool group_fits(const struct schedule *schedule, const struct vec *members)
{
    const struct host *host = schedule->env->host;
    const bool is_core = pmu_of(members->items[0]) == PERF_TYPE_HARDWARE;
    AUTO_CLEAR struct vec encodings = {0};
    uint32_t kinds_tried = 0;
    bool fits = backend_has_time(schedule->env);

    cpu_list_for_each (cpu, host_online(host)) {
        if (!fits || (kinds_tried & host_kind_of(host, cpu)))
            continue;
        encodings.count = 0;
        schedule_encodings_on(host, members, cpu, &encodings);
        if (encodings.count > 1)
            fits =
                (is_core ? schedule_try_core_group(&encodings, cpu) : perf_try_group(&encodings, cpu)) == 0;
        if (is_core || encodings.count > 0)
            kinds_tried |= host_kind_of(host, cpu);
    }
    return fits;
}

/* How many of the members have an encoding that the group counts already. */
static size_t overlap(const struct group *group, const struct vec *members)
{
    size_t shared = 0;

    vec_for_each (const struct member, member, members) {
        vec_for_each (const struct member, other, &group->members) {
            if (encoding_equal(member_encoding(member), member_encoding(other))) {
                shared++;
                break;
            }
        }
    }
    return shared;
}

static bool join(const struct schedule *schedule, struct group *group, const struct vec *members)
{
    AUTO_CLEAR struct vec all = {0};

    if (!group || pmu_of(group->members.items[0]) != pmu_of(members->items[0]))
        return false;
    vec_append_all(&all, &group->members);
    vec_append_all(&all, members);

    const bool fits =
        overlap(group, members) == members->count ||
        (group->leader == &perf_dummy ? all.count <= SOFTWARE_GROUP_LIMIT : group_fits(schedule, &all));
    if (fits)
        evlist_move(schedule->evlist, members, group);
    return fits;
}

/* Finds or makes one group for all the members, with the fewest new counters. One member always fits. */
static bool place(struct schedule *schedule, const struct vec *members)
{
    const struct encoding *first = member_encoding(members->items[0]);
    struct group *nearest = NULL;
    struct group *filling = NULL;
    size_t most = 0;

    vec_for_each (struct group, group, &schedule->evlist->groups) {
        const size_t shared = overlap(group, members);

        nearest = shared > most ? group : nearest;
        most = shared > most ? shared : most;
        filling = group->id == schedule->filling ? group : filling;
    }
    if (join(schedule, nearest, members) || join(schedule, filling, members))
        return true;
    if (members->count > 1 && !group_fits(schedule, members))
        return false;

    struct group *group =
        evlist_add_group(schedule->evlist, encoding_is_software(first) ? &perf_dummy : first);
    evlist_move(schedule->evlist, members, group);
    schedule->filling = group->id;
    return true;
}

/* Merges every group that has one of the wanted counters, so that nothing is counted twice. */
static bool place_with_neighbours(struct schedule *schedule, const struct vec *members)
{
    AUTO_CLEAR struct vec all = {0};
    size_t touched = 0;

    vec_append_all(&all, members);
    vec_for_each (const struct group, group, &schedule->evlist->groups) {
        if (overlap(group, members) == 0)
            continue;
        touched++;
        vec_for_each (const struct member, member, &group->members)
            vec_include(&all, member);
    }

    return touched > 1 && place(schedule, &all);
}

static void append_members(const struct evsel *evsel, uint32_t pmu, struct vec *members)
{
    for (size_t i = 0; i < evsel->event->operand_count; i++)
        if (pmu_of(&evsel->members[i]) == pmu)
            vec_append(members, &evsel->members[i]);
}

static void schedule_pmu(struct schedule *schedule, const struct vec *evsels, uint32_t pmu)
{
    /* Software counters always run, so it does not matter which are together. */
    const bool takes_turns = pmu != PERF_TYPE_SOFTWARE;
    AUTO_CLEAR struct vec members = {0};

    vec_for_each (const struct evsel, evsel, evsels)
        append_members(evsel, pmu, &members);

    const bool is_placed =
        takes_turns && (place_with_neighbours(schedule, &members) || place(schedule, &members));
    vec_for_each (const struct evsel, evsel, evsels) {
        /* Moving one that is on would only part it from the events that it runs with now. */
        members.count = 0;
        if (!is_placed && !evsel->on)
            append_members(evsel, pmu, &members);
        if (members.count == 0 || (takes_turns && place(schedule, &members)))
            continue;
        vec_for_each (const struct member, member, &members)
            place(schedule, &VEC_OF(member));
    }
}

void schedule_evsels(struct evlist *evlist, const struct vec *evsels, const struct backend_env *env)
{
    struct schedule schedule = {.evlist = evlist, .env = env};
    AUTO_CLEAR struct vec firsts = {0}; /* a member of each PMU that is done */
    int driver = -1;

    vec_for_each (const struct evsel, evsel, evsels) {
        for (size_t i = 0; i < evsel->event->operand_count; i++) {
            const uint32_t pmu = pmu_of(&evsel->members[i]);
            bool is_done = false;

            vec_for_each (const struct member, first, &firsts)
                is_done = is_done || pmu_of(first) == pmu;
            if (is_done)
                continue;
            if (pmu == PERF_TYPE_HARDWARE)
                driver = perf_hold_driver(host_first_cpu(env->host));
            vec_append(&firsts, &evsel->members[i]);
            schedule_pmu(&schedule, evsels, pmu);
        }
    }
    perf_sys_close(driver);
}

void schedule_split(struct evlist *evlist, const struct group *group)
{
    struct member *const *members = (struct member *const *)group->members.items;
    const size_t count = group->members.count;
    size_t cut = count / 2;

    for (size_t i = 1, best = SIZE_MAX; i < count; i++) {
        const size_t imbalance = MAX(i, count - i);

        if (members[i]->evsel != members[i - 1]->evsel && imbalance < best) {
            best = imbalance;
            cut = i;
        }
    }

    AUTO_CLEAR struct vec tail = {0};
    vec_append_all(&tail, &(struct vec){.items = group->members.items + cut, .count = count - cut});
    evlist_move(evlist, &tail, evlist_add_group(evlist, member_encoding(members[cut])));
}
