/*
 * Groups on one CPU, for the machine or for a cgroup. A change touches only the groups that it concerns. An
 * operand that moves to another group counts in the old one until the new one runs.
 */
#include <fcntl.h>

#include "backend/bindings.h"
#include "backend/timers.h"

/* At 4 GHz, the 47 bits that Linux can tell apart in AMD's uncore counters last for nine hours. */
#define RENEW_AFTER (3600 * SECOND)

/* Where the group's leader is an event of another kind of core, the first member leads. */
static const struct encoding *leader_here(const struct group *group, const struct vec *members)
{
    vec_for_each (const struct member, member, members)
        if (operand_leader(member_operand(member)))
            return operand_leader(member_operand(member));
    vec_for_each (const struct member, member, members)
        if (group->leader == &perf_dummy || encoding_equal(group->leader, member_encoding(member)))
            return group->leader;
    return member_encoding(members->items[0]);
}

static struct perf_group *group_for(struct cpu_counters *state, uint64_t id, const struct encoding *leader)
{
    vec_for_each (struct perf_group, group, &state->groups)
        if (group->id == id && (!group->leader || encoding_equal(&group->leader->encoding, leader)))
            return group;

    vec_append(&state->groups, ALLOC(struct perf_group, .id = id));
    return state->groups.items[state->groups.count - 1];
}

static int explain(const struct counter_set *set, int error, const struct member *member, struct reason *why)
{
    /* Linux starts the controller in new cgroups only once the root's controllers have been set. */
    if (error == -ENOENT && set->cgroup)
        error = reason_set(why, -EOPNOTSUPP,
                           "the cgroup is gone or lacks the perf_event controller; enable any controller "
                           "in the root's cgroup.subtree_control");
    else
        error = operand_explain(member->evsel->event, member_operand(member), error, set->cpu, why);
    return event_blame(member->evsel->event, error, why);
}

static int add_counter(const struct counter_set *set, struct perf_group *group,
                       const struct encoding *encoding, int cgroup_fd)
{
    return encoding == &perf_timer ? timers_add(set->env, group, set->cpu, cgroup_fd)
                                   : perf_group_add(group, encoding, set->cpu, cgroup_fd);
}

/* It is open only for a moment, so that it takes no descriptor from counters. */
static int open_folder(const struct counter_set *set)
{
    const int folder = open(set->cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    return folder < 0 ? -errno : folder;
}

static int open_counter(const struct counter_set *set, struct perf_group *group,
                        const struct encoding *encoding)
{
    if (perf_group_find(group, encoding))
        return 0;
    if (!backend_has_time(set->env))
        return -EINPROGRESS;
    if (!set->cgroup)
        return add_counter(set, group, encoding, NO_CGROUP);

    const int folder = open_folder(set);
    if (folder < 0)
        return folder;

    const int error = add_counter(set, group, encoding, folder);
    close(folder);
    return error;
}

static int open_member(const struct counter_set *set, struct perf_group *group, const struct member *member)
{
    const struct operand *operand = member_operand(member);
    const int error = operand_needs_leader(operand) ? open_counter(set, group, &perf_timer) : 0;

    if (operand->pmu && operand->pmu->must_renew && group->renew_at == 0)
        group->renew_at = clock_now() + RENEW_AFTER;
    return error < 0 ? error : open_counter(set, group, &operand->encoding);
}

/* One of the PMU's that can be opened without the others, or NULL if no member takes turns. */
static const struct encoding *encoding_on_pmu(const struct vec *members)
{
    vec_for_each (const struct member, member, members) {
        const struct operand *operand = member_operand(member);

        if (operand_takes_turns(operand))
            return operand_leader(operand) ? operand_leader(operand) : &operand->encoding;
    }
    return NULL;
}

static int open_witness(const struct counter_set *set, struct perf_group *group, const struct vec *members)
{
    const struct encoding *of_pmu = encoding_on_pmu(members);
    struct witness *witness = &((struct cpu_counters *)set->state)->witness;

    if (!set->cgroup || !of_pmu)
        return 0;
    group->witness = witness;
    if (witness->is_open)
        return 0;
    if (!backend_has_time(set->env))
        return -EINPROGRESS;

    const int folder = open_folder(set);
    if (folder < 0)
        return folder;

    const int error = witness_open(witness, of_pmu, set->cpu, folder);
    close(folder);
    return error;
}

static int open_group(struct counter_set *set, const struct group *wanted, const struct vec *members,
                      struct reason *why)
{
    const struct encoding *leader = leader_here(wanted, members);
    struct perf_group *group = group_for(set->state, wanted->id, leader);
    int error = open_witness(set, group, members);
    int result = 0;

    if (error == 0)
        error = open_counter(set, group, leader);
    if (error < 0)
        return error == -EINPROGRESS ? error : explain(set, error, members->items[0], why);
    vec_for_each (const struct member, member, members) {
        error = open_member(set, group, member);
        if (error == -EINPROGRESS)
            return error;
        if (error < 0)
            result = explain(set, error, member, why);
    }
    error = perf_group_start(group);
    if (error < 0)
        return explain(set, error, members->items[0], why);

    set->env->generation++;
    vec_for_each (const struct member, member, members) {
        struct counter *counter = perf_group_find(group, member_encoding(member));

        if (!counter)
            continue;
        counter->watched.is_share = operand_needs_leader(member_operand(member));
        bindings_bind(set, member, counter);
    }
    return result;
}

static int open_groups(struct counter_set *set, const struct evlist *wanted, struct reason *why)
{
    AUTO_CLEAR struct vec members = {0};
    int result = 0;

    for (size_t i = 0; i < wanted->groups.count && result != -EINPROGRESS; i++) {
        const struct group *group = wanted->groups.items[i];

        members.count = 0;
        vec_for_each (const struct member, member, &group->members)
            if (backend_takes_member(set, member))
                vec_append(&members, member);

        const int error = members.count > 0 ? open_group(set, group, &members, why) : 0;
        result = error < 0 ? error : result;
    }
    return result;
}

/* Where the reader gets no running times, a clock in the group measures them. */
static void keep_clock(const struct counter_set *set, struct perf_group *group)
{
    const struct group_reader *reader = set->env->reader;
    bool needs_clock = false;

    if (!group->leader || encoding_is_software(&group->leader->encoding))
        return;
    vec_for_each (const struct counter, counter, &group->counters)
        if (counter->members.count > 0 && operand_takes_turns(member_operand(counter->members.items[0])))
            needs_clock = reader && reader->needs_clocks;
    /* If this fails, the reader says so. */
    if (needs_clock && !perf_group_find(group, &perf_clock) &&
        perf_group_add(group, &perf_clock, set->cpu, NO_CGROUP) == 0)
        perf_group_start(group);

    struct counter *clock = perf_group_find(group, &perf_clock);
    if (clock)
        clock->users = needs_clock;
}

/* The old counters and the new are both open now, so the reader can go from one to the other with no gap. */
static int tell_reader(const struct counter_set *set, struct reason *why)
{
    const struct cpu_counters *state = set->state;
    struct group_reader *reader = set->env->reader;

    table_for_each (const struct binding, binding, &state->bindings) {
        const struct event *event = binding->evsel->event;

        for (size_t i = 0;
             reader && binding_is_complete(binding) && event_follows_tasks(event) && i < event->operand_count;
             i++)
            if (binding->operands[i].counter)
                vec_append(&binding->operands[i].counter->members, &binding->evsel->members[i]);
    }
    vec_for_each (struct perf_group, group, &state->groups)
        keep_clock(set, group);

    const int error = reader ? reader->take(reader, set->cpu, &state->groups, why) : 0;
    vec_for_each (const struct perf_group, group, &state->groups)
        vec_for_each (struct counter, counter, &group->counters)
            vec_clear(&counter->members);
    return error;
}

/* A timer stays while a top-down share counts in its group. */
static void keep_timers(const struct cpu_counters *state)
{
    vec_for_each (const struct perf_group, group, &state->groups) {
        struct counter *timer = group->timer;

        if (!timer)
            continue;
        timer->users = 0;
        table_for_each (const struct binding, binding, &state->bindings)
            for (size_t i = 0; i < binding->evsel->event->operand_count; i++)
                timer->users += binding->operands[i].counter &&
                                binding->operands[i].counter->group == group &&
                                operand_needs_leader(&binding->evsel->event->operands[i]);
    }
}

static void close_counter(const struct counter_set *set, struct counter *counter)
{
    const bool is_timer = counter == counter->group->timer;

    snapshots_forget(set->env, set->cpu, &counter->watched);
    perf_group_remove(counter->group, counter);
    if (is_timer)
        timers_release(set->env, set->cpu);
}

static void close_unused_witness(struct cpu_counters *state)
{
    vec_for_each (const struct perf_group, group, &state->groups)
        if (group->witness)
            return;
    witness_close(&state->witness);
}

static int close_unused(struct counter_set *set)
{
    struct cpu_counters *state = set->state;
    bool has_freed_pmu = false;

    for (size_t g = state->groups.count; g-- > 0;) {
        struct perf_group *group = state->groups.items[g];

        for (size_t i = group->counters.count; i-- > 0;) {
            struct counter *counter = group->counters.items[i];

            if (counter->users > 0 || (counter == group->leader && group->counters.count > 1))
                continue;
            if (!backend_has_time(set->env))
                return -EINPROGRESS;
            has_freed_pmu = has_freed_pmu || !encoding_is_software(&counter->encoding);
            close_counter(set, counter);
        }
        if (group->counters.count == 0) {
            vec_remove(&state->groups, group);
            vec_clear(&group->counters);
            free(group);
        }
    }
    close_unused_witness(state);
    if (has_freed_pmu && state->groups.count > 0 && !set->cgroup &&
        cpu_list_has(host_counted(set->env->host), set->cpu))
        perf_reschedule(set->cpu);
    return 0;
}

/* One that is due loses its id, so that a new group takes over its members. */
static void retire_groups(const struct cpu_counters *state)
{
    vec_for_each (struct perf_group, group, &state->groups)
        if (group->renew_at > 0 && group->renew_at <= clock_now())
            group->id = group->renew_at = 0;
}

static void note_groups(struct counter_set *set)
{
    set->update_at = 0;
    vec_for_each (const struct perf_group, group, &((const struct cpu_counters *)set->state)->groups) {
        if (group->renew_at > 0 && (set->update_at == 0 || group->renew_at < set->update_at))
            set->update_at = group->renew_at;
        vec_for_each (struct counter, counter, &group->counters)
            if (!set->cgroup)
                snapshots_watch(set->env, set->cpu, &counter->watched, counter->fd, counter == group->leader);
    }
}

static int update(struct counter_set *set, const struct evlist *wanted, struct reason *why)
{
    if (!set->state)
        set->state = alloc_array(1, sizeof(struct cpu_counters));

    struct cpu_counters *state = set->state;
    retire_groups(state);

    int error = bindings_drop_unwanted(set, wanted);
    if (error == 0 && wanted)
        error = open_groups(set, wanted, why);
    if (error == -EINPROGRESS)
        return error;

    const int reader_error = set->cgroup ? 0 : tell_reader(set, error < 0 ? &(struct reason){""} : why);
    keep_timers(state);
    if (reader_error == -EINPROGRESS || close_unused(set) < 0)
        return -EINPROGRESS;

    note_groups(set);
    if (state->groups.count == 0) {
        vec_clear(&state->groups);
        table_clear(&state->bindings);
        free(state);
        set->state = NULL;
    }
    return error < 0 ? error : reader_error;
}

const struct backend perf_cpu_backend = {.per_cpu = true,
                                         .update = update,
                                         .is_counting = bindings_is_counting,
                                         .read = bindings_read,
                                         .prefetch = bindings_prefetch};
