/*
 * A process with its descendants. Each wanted group is opened on all its threads. When a group changes, the
 * old one goes on counting for its members until the new one runs.
 */
#include "target/descriptors/perf_thread.h"

#include "target/descriptors/thread_group.h"

/* A thread that starts while counters are being opened may have inherited one or not, so they are closed. */
enum {
    ATTEMPT_LIMIT = 20
};

/* Which groups count one event. */
struct binding {
    const struct evsel *evsel;
    char *failure;                 /* why it will not count until it is wanted anew */
    struct thread_group *groups[]; /* by operand */
};

struct state {
    struct vec groups;
    struct table bindings; /* by slot */
};

static struct binding *binding_of(const struct counter_set *set, const struct evsel *evsel)
{
    return table_get(&((const struct state *)set->state)->bindings, evsel->slot);
}

static struct thread_group *group_of(const struct counter_set *set, const struct member *member)
{
    const struct binding *binding = binding_of(set, member->evsel);

    return binding ? binding->groups[member->operand] : NULL;
}

static bool is_counting(const struct counter_set *set, const struct evsel *evsel)
{
    for (size_t i = 0; i < evsel->event->operand_count; i++) {
        const struct thread_group *group = group_of(set, &evsel->members[i]);

        if (!group || group->setuid_execs != set->process->setuid_execs)
            return false;
    }
    return true;
}

size_t perf_thread_descriptors(const struct counter_set *set, const struct evsel *evsel)
{
    size_t count = 0;

    if (!is_counting(set, evsel))
        return 0;
    for (size_t i = 0; i < evsel->event->operand_count; i++)
        count += group_of(set, &evsel->members[i])->threads.count;
    return count;
}

/* Those members that the group is the one to count. */
static void select_bound(const struct counter_set *set, const struct thread_group *group, struct vec *members)
{
    vec_for_each (const struct member, member, &group->members)
        if (group_of(set, member) == group)
            vec_append(members, member);
}

static int read_group(const struct counter_set *set, struct thread_group *group, bool may_stop)
{
    AUTO_CLEAR struct vec members = {0};

    if (!group || group->generation == set->env->generation)
        return 0;
    select_bound(set, group, &members);

    const int error = thread_group_read(group, set, &members, may_stop);
    group->generation = error == 0 ? set->env->generation : 0;
    return error;
}

static int read_evsel(struct counter_set *set, const struct evsel *evsel, struct reason *why)
{
    int error = 0;

    for (size_t i = 0; i < evsel->event->operand_count && error == 0; i++)
        error = read_group(set, group_of(set, &evsel->members[i]), true);
    return error == -EIO ? reason_set(why, error, "the kernel does not read its counters") : error;
}

uint64_t perf_thread_stalled(struct counter_set *set, const struct group *wanted, bool *has_grown)
{
    struct thread_group *group = group_of(set, wanted->members.items[0]);
    const uint64_t before = group ? group->stalled : 0;

    if (!group || group->encodings.count < 2 || read_group(set, group, true) < 0)
        return 0;
    *has_grown = group->stalled > before;
    return group->stalled;
}

/* After its last report. */
static void unbind(const struct counter_set *set, struct binding *binding)
{
    for (size_t i = 0; i < binding->evsel->event->operand_count; i++) {
        read_group(set, binding->groups[i], false);
        binding->groups[i] = NULL;
    }
}

static bool has_lost_counters(const struct counter_set *set, const struct binding *binding)
{
    for (size_t i = 0; i < binding->evsel->event->operand_count; i++)
        if (binding->groups[i] && binding->groups[i]->setuid_execs != set->process->setuid_execs)
            return true;
    return false;
}

static int unbind_unwanted(struct counter_set *set, const struct evlist *wanted)
{
    struct state *state = set->state;

    set->env->generation++;
    table_for_each (struct binding, binding, &state->bindings) {
        const bool is_wanted = wanted && backend_keeps(set->env, binding->evsel);

        if (is_wanted && !has_lost_counters(set, binding))
            continue;
        if (!backend_has_time(set->env))
            return -EINPROGRESS;
        unbind(set, binding);
        free(binding->failure);
        binding->failure = is_wanted ? process_explain_setuid(set->process) : NULL;
        if (!is_wanted) {
            table_put(&state->bindings, binding_index, NULL);
            free(binding);
        }
    }
    return 0;
}

/* A thread's hardware counter belongs to one kind of core, and its time on others would pass for waiting. */
static bool spans_kinds(const struct host *host, const struct evsel *evsel)
{
    return evsel_is_of_core_pmu(evsel) && __builtin_popcount(host_kinds_of(host, host_online(host))) > 1;
}

/* Since Ice Lake. A thread would get it only by chance, and its shares would be rounded at each switch. */
static bool needs_slots(const struct event *event)
{
    operand_for_each (const struct operand, operand, event)
        if (operand_leader(operand))
            return true;
    return false;
}

static void add_bindings(struct counter_set *set, const struct vec *evsels)
{
    vec_for_each (const struct evsel, evsel, evsels) {
        if (binding_of(set, evsel))
            continue;

        struct binding *binding =
            alloc_array(1, sizeof(*binding) + evsel->event->operand_count * sizeof(void *));
        binding->evsel = evsel;
        if (spans_kinds(set->env->host, evsel))
            binding->failure =
                alloc_text("a process moves between this machine's kinds of core; attach its cgroup instead");
        else if (needs_slots(evsel->event))
            binding->failure = alloc_text("the machine holds the one counter for slots; attach its cgroup");
        table_put(&((struct state *)set->state)->bindings, evsel->slot, binding);
    }
}

static bool has_exactly(const struct thread_group *group, const struct vec *members)
{
    if (group->members.count != members->count)
        return false;
    vec_for_each (const struct member, member, members)
        if (!vec_has(&group->members, member))
            return false;
    return true;
}

/* NULL if none of its members is to be counted. */
static struct thread_group *group_for(struct counter_set *set, const struct group *wanted)
{
    struct state *state = set->state;
    AUTO_CLEAR struct vec members = {0};

    vec_for_each (const struct member, member, &wanted->members)
        if (binding_of(set, member->evsel) && !binding_of(set, member->evsel)->failure)
            vec_append(&members, member);
    if (members.count == 0)
        return NULL;
    vec_for_each (struct thread_group, group, &state->groups)
        if (group->spare == wanted->spare && has_exactly(group, &members))
            return group;

    struct thread_group *group = thread_group_new(&members, wanted->leader != &perf_dummy);
    group->spare = wanted->spare;
    vec_append(&state->groups, group);
    return group;
}

/*
 * A member that moves gets what its old group has counted until now, and what this one counts from now. One
 * that had no group gets all that this one has counted, if it has just been opened.
 */
static void bind_members(struct counter_set *set, struct thread_group *group, bool is_new)
{
    bool needs_start = false;

    set->env->generation++;
    vec_for_each (const struct member, member, &group->members) {
        struct thread_group *old = group_of(set, member);

        if (!old && is_new) {
            binding_of(set, member->evsel)->groups[member->operand] = group;
        } else if (old != group) {
            read_group(set, old, false);
            needs_start = true;
        }
    }
    if (needs_start)
        read_group(set, group, false);
    vec_for_each (const struct member, member, &group->members)
        binding_of(set, member->evsel)->groups[member->operand] = group;
}

/* Once the store has returned, a later start would pass for one that counted everything since. */
static void note_failed_attempt(const struct counter_set *set, struct thread_group *group)
{
    group->has_given_up = ++group->attempts >= ATTEMPT_LIMIT || group->was_interrupted;
    table_for_each (struct binding, binding, &((const struct state *)set->state)->bindings)
        if (group->has_given_up && !binding->failure && !is_counting(set, binding->evsel))
            binding->failure = alloc_text("its threads come and go faster than their counters can be opened; "
                                          "attach it again when it is quieter, or attach its cgroup");
}

/* Returns -EINPROGRESS also after a failed attempt, so that the next call closes it and begins anew. */
static int go_on_opening(struct counter_set *set, struct thread_group *group, struct reason *why)
{
    if (group->stage == THREADS_CLOSING && thread_group_close(group, set) < 0)
        return -EINPROGRESS;
    if (group->has_given_up)
        return 0;

    const int error = thread_group_open(group, set, why);
    if (error == -EAGAIN)
        note_failed_attempt(set, group);
    if (error == -EAGAIN || (group->stage == THREADS_CLOSING && thread_group_close(group, set) < 0))
        return -EINPROGRESS;
    return error;
}

static int open_group(struct counter_set *set, struct thread_group *group, struct reason *why)
{
    const bool is_new = group->stage != THREADS_COUNTING;
    const int error = is_new ? go_on_opening(set, group, why) : 0;

    if (error == -EINPROGRESS && !backend_has_time(set->env))
        group->was_interrupted = group->attempts > 0 || group->stage == THREADS_OPENING;
    if (group->stage == THREADS_COUNTING && !group->spare)
        bind_members(set, group, is_new);
    return error;
}

/* Appends the groups that are wanted to `kept`. */
static int open_groups(struct counter_set *set, const struct evlist *wanted, struct vec *kept,
                       struct reason *why)
{
    int result = 0;

    for (size_t i = 0; i < wanted->groups.count && result != -EINPROGRESS; i++) {
        struct thread_group *group = group_for(set, wanted->groups.items[i]);
        const int error = group ? open_group(set, group, why) : 0;

        result = error < 0 ? error : result;
        vec_append(kept, group);
    }
    table_for_each (const struct binding, binding, &((const struct state *)set->state)->bindings)
        if (binding->failure && result == 0)
            result = reason_set(why, -ECANCELED, "%s", binding->failure);
    return result;
}

static int close_unused(struct counter_set *set, const struct vec *kept)
{
    struct state *state = set->state;

    for (size_t i = state->groups.count; i-- > 0;) {
        struct thread_group *group = state->groups.items[i];
        AUTO_CLEAR struct vec bound = {0};

        select_bound(set, group, &bound);
        if (bound.count > 0 || vec_has(kept, group))
            continue;
        if (thread_group_close(group, set) < 0)
            return -EINPROGRESS;
        vec_remove(&state->groups, group);
        thread_group_free(group);
    }
    return 0;
}

/* Those that counted only for events that are off go first, since new ones may need the descriptors. */
static int close_unbound(struct counter_set *set)
{
    AUTO_CLEAR struct vec kept = {0};

    vec_for_each (const struct thread_group, group, &((const struct state *)set->state)->groups)
        if (group->stage != THREADS_COUNTING || group->spare)
            vec_append(&kept, group);
    return close_unused(set, &kept);
}

static int update(struct counter_set *set, const struct evlist *wanted, struct reason *why)
{
    AUTO_CLEAR struct vec evsels = {0};
    AUTO_CLEAR struct vec kept = {0};

    if (!set->state)
        set->state = alloc_array(1, sizeof(struct state));
    if (unbind_unwanted(set, wanted) < 0 || close_unbound(set) < 0)
        return -EINPROGRESS;
    backend_select(set, wanted, &evsels);
    add_bindings(set, &evsels);

    const int error = wanted ? open_groups(set, wanted, &kept, why) : 0;
    if (error == -EINPROGRESS || close_unused(set, &kept) < 0)
        return -EINPROGRESS;

    struct state *state = set->state;
    if (evsels.count == 0) {
        vec_clear(&state->groups);
        table_clear(&state->bindings);
        free(state);
        set->state = NULL;
    }
    return error;
}

const struct backend perf_thread_backend = {.update = update, .is_counting = is_counting, .read = read_evsel};
