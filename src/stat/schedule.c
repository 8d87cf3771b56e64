#include "stat/schedule.h"

#include "stat/evlist.h"

/* Each member that joins costs the kernel a walk over the others. */
enum {
    SOFTWARE_GROUP_LIMIT = 512
};

struct schedule {
    struct evlist *evlist;
    const struct backend_env *env;
    const struct vec *named_groups; /* each a struct vec of evsels */
    uint64_t filling;               /* the id of the last group that was made for this store */
};

/* It tries one CPU of each kind. Out of time, nothing fits, and so each counter takes its own turns. */
static bool group_fits(const struct schedule *schedule, const struct vec *members)
{
    const struct host *host = schedule->env->host;
    const bool is_core = member_pmu(members->items[0]) == PERF_TYPE_HARDWARE;
    AUTO_CLEAR struct vec encodings = {0};
    uint32_t kinds_tried = 0;
    bool fits = backend_has_time(schedule->env);

    cpu_list_for_each (cpu, is_core ? host_counted(host) : host_online(host)) {
        if (!fits || (kinds_tried & host_kind_of(host, cpu)))
            continue;
        encodings.count = 0;
        group_encodings_on(host, members, cpu, &encodings);
        if (encodings.count > 1)
            fits = (is_core ? group_try_on_core(&encodings, cpu) : perf_try_group(&encodings, cpu)) == 0;
        if (is_core || encodings.count > 0)
            kinds_tried |= host_kind_of(host, cpu);
    }
    return fits;
}

static bool has_counter(const struct group *group, const struct encoding *encoding)
{
    vec_for_each (const struct member, member, &group->members) {
        const struct encoding *leader = operand_leader(member_operand(member));

        if (encoding_equal(member_encoding(member), encoding) || (leader && encoding_equal(leader, encoding)))
            return true;
    }
    return false;
}

static bool has_all_counters(const struct group *group, const struct vec *members)
{
    vec_for_each (const struct member, member, members)
        if (!has_counter(group, member_encoding(member)))
            return false;
    return true;
}

/* How many of the members have an encoding, or need a leader, that the group counts already. */
static size_t overlap(const struct group *group, const struct vec *members)
{
    size_t shared = 0;

    vec_for_each (const struct member, member, members) {
        const struct encoding *leader = operand_leader(member_operand(member));

        shared += has_counter(group, member_encoding(member)) || (leader && has_counter(group, leader));
    }
    return shared;
}

static bool join(const struct schedule *schedule, struct group *group, const struct vec *members)
{
    AUTO_CLEAR struct vec all = {0};

    if (!group || member_pmu(group->members.items[0]) != member_pmu(members->items[0]))
        return false;
    vec_append_all(&all, &group->members);
    vec_append_all(&all, members);

    const bool fits =
        has_all_counters(group, members) ||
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
        if (member_pmu(&evsel->members[i]) == pmu)
            vec_append(members, &evsel->members[i]);
}

/* With those that they are in braces with. */
static void append_all_members(const struct evlist *evlist, const struct vec *evsels, uint32_t pmu,
                               struct vec *members)
{
    AUTO_CLEAR struct vec done = {0};

    vec_for_each (const struct evsel, evsel, evsels) {
        const struct vec *braces = evlist_braces_of(evlist, evsel);

        if (!braces) {
            append_members(evsel, pmu, members);
        } else if (!vec_has(&done, braces)) {
            vec_append(&done, braces);
            vec_for_each (const struct evsel, other, braces)
                append_members(other, pmu, members);
        }
    }
}

/* Moving one that is on would only part it from the events that it runs with now. */
static bool needs_place(const struct schedule *schedule, const struct evsel *evsel, uint32_t pmu)
{
    return !evsel->on && (pmu == PERF_TYPE_SOFTWARE || !evlist_braces_of(schedule->evlist, evsel));
}

/* The ratios of a group's events are exact if they run together. Appends the evsels that have a place. */
static void place_named_groups(struct schedule *schedule, uint32_t pmu, struct vec *placed)
{
    vec_for_each (const struct vec, evsels, schedule->named_groups) {
        AUTO_CLEAR struct vec members = {0};

        vec_for_each (const struct evsel, evsel, evsels)
            if (needs_place(schedule, evsel, pmu) && !vec_has(placed, evsel))
                append_members(evsel, pmu, &members);
        if (members.count > 0 && place(schedule, &members))
            vec_for_each (const struct member, member, &members)
                vec_include(placed, member->evsel);
    }
}

static void schedule_pmu(struct schedule *schedule, const struct vec *evsels, uint32_t pmu)
{
    /* Software counters always run, so it does not matter which are together. */
    const bool takes_turns = pmu != PERF_TYPE_SOFTWARE;
    AUTO_CLEAR struct vec members = {0};
    AUTO_CLEAR struct vec placed = {0};

    append_all_members(schedule->evlist, evsels, pmu, &members);
    if (takes_turns && (place_with_neighbours(schedule, &members) || place(schedule, &members)))
        return;
    if (takes_turns)
        place_named_groups(schedule, pmu, &placed);
    vec_for_each (const struct evsel, evsel, evsels) {
        members.count = 0;
        if (needs_place(schedule, evsel, pmu) && !vec_has(&placed, evsel))
            append_members(evsel, pmu, &members);
        if (members.count == 0 || (takes_turns && place(schedule, &members)))
            continue;
        vec_for_each (const struct member, member, &members)
            place(schedule, &VEC_OF(member));
    }
}

/* The first that may have to wait for a turn, or NULL. */
static const struct member *first_in_turns(const struct evsel *evsel)
{
    for (size_t i = 0; i < evsel->event->operand_count; i++)
        if (operand_takes_turns(&evsel->event->operands[i]))
            return &evsel->members[i];
    return NULL;
}

static int check_one_pmu(const struct vec *evsels, struct reason *why)
{
    const struct member *first = NULL;

    vec_for_each (const struct evsel, evsel, evsels) {
        const struct member *member = first_in_turns(evsel);

        if (evsel->event->origin == ORIGIN_COMPONENT)
            return reason_set(why, -EINVAL, "PAPI reads %s, so it is on no PMU; take it out of the braces",
                              evsel->event->name);
        if (first && member && member_pmu(first) != member_pmu(member))
            return reason_set(
                why, -EINVAL,
                "%s and %s are on different PMUs, which the kernel cannot keep together; take one "
                "out of the braces",
                first->evsel->event->name, evsel->event->name);
        first = first ? first : member;
    }
    return 0;
}

static bool place_whole(struct schedule *schedule, const struct vec *evsels)
{
    AUTO_CLEAR struct vec members = {0};
    AUTO_CLEAR struct vec done = {0};

    vec_for_each (const struct evsel, evsel, evsels) {
        for (size_t i = 0; i < evsel->event->operand_count; i++) {
            const uint32_t pmu = member_pmu(&evsel->members[i]);

            if (pmu == PERF_TYPE_SOFTWARE || vec_has(&done, &evsel->members[i]))
                continue;
            members.count = 0;
            append_all_members(schedule->evlist, evsels, pmu, &members);
            vec_append_all(&done, &members);
            if (!place(schedule, &members))
                return false;
        }
    }
    return true;
}

int schedule_braces(struct evlist *evlist, const struct vec *evsels, const struct backend_env *env,
                    struct reason *why)
{
    const struct vec *all = evlist_add_braces(evlist, evsels);
    const int error = check_one_pmu(all, why);

    if (error < 0 || place_whole(&(struct schedule){.evlist = evlist, .env = env}, all))
        return error;
    return reason_set(why, -ENOSPC,
                      "the %zu events in braces with %s%s do not fit their PMU at once%s; use fewer",
                      all->count, ((const struct evsel *)evsels->items[0])->event->name,
                      all->count > evsels->count ? ", here or earlier," : "",
                      perf_sys_has_watchdog() ? " beside the NMI watchdog" : "");
}

void schedule_evsels(struct evlist *evlist, const struct vec *evsels, const struct vec *named_groups,
                     const struct backend_env *env)
{
    struct schedule schedule = {.evlist = evlist, .env = env, .named_groups = named_groups};
    AUTO_CLEAR struct vec firsts = {0}; /* a member of each PMU that is done */
    int driver = -1;

    vec_for_each (const struct evsel, evsel, evsels) {
        for (size_t i = 0; i < evsel->event->operand_count; i++) {
            const uint32_t pmu = member_pmu(&evsel->members[i]);
            bool is_done = false;

            vec_for_each (const struct member, first, &firsts)
                is_done = is_done || member_pmu(first) == pmu;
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
