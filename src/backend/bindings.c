#include "backend/bindings.h"

#include "util/prefetch.h"

static struct reading read_counter(struct counter_set *set, const struct counter *counter)
{
    struct perf_group *group = counter->group;

    if (group->generation != set->env->generation && !perf_group_read(group, set->cgroup != NULL))
        set->stopped = true;
    group->generation = set->env->generation;
    return (struct reading){counter->value, group->enabled, group->running};
}

bool binding_is_complete(const struct binding *binding)
{
    return binding && binding->bound == binding->needed;
}

static void read_operand(struct counter_set *set, struct binding *binding, size_t index)
{
    struct bound_operand *operand = &binding->operands[index];
    const struct reading now = read_counter(set, operand->counter);
    const long double latest = (long double)(int64_t)now.value;
    struct difference difference = backend_advance(&operand->last, now);

    difference.latest = binding->evsel->event->instant ? &latest : NULL;
    set->report(set, binding->evsel, index, difference);
}

static void read_binding(struct counter_set *set, struct binding *binding)
{
    for (size_t i = 0; i < binding->evsel->event->operand_count && binding_is_complete(binding); i++)
        if (binding->operands[i].counter)
            read_operand(set, binding, i);
}

static struct binding *binding_of(const struct counter_set *set, const struct evsel *evsel)
{
    return table_get(&((const struct cpu_counters *)set->state)->bindings, evsel->slot);
}

bool bindings_is_counting(const struct counter_set *set, const struct evsel *evsel)
{
    return binding_is_complete(binding_of(set, evsel));
}

/* Changes of the set read one group at a time, and so do without this. */
static void use_snapshot(const struct counter_set *set, struct perf_group *group)
{
    if (set->cgroup)
        return;
    snapshots_take(set->env, set->cpu);
    if (perf_group_take_snapshot(group, set->env->generation))
        group->generation = set->env->generation;
}

int bindings_read(struct counter_set *set, const struct evsel *evsel, UNUSED struct reason *why)
{
    struct binding *binding = binding_of(set, evsel);

    if (!binding_is_complete(binding))
        return 0;
    for (size_t i = 0; i < evsel->event->operand_count; i++) {
        const struct counter *counter = binding->operands[i].counter;

        if (!counter)
            continue;
        if (counter->group->generation != set->env->generation) {
            if (!backend_has_time(set->env))
                return -EINPROGRESS;
            use_snapshot(set, counter->group);
        }
        read_operand(set, binding, i);
    }
    return 0;
}

static const struct table *bindings_on(const struct sets *sets, int cpu)
{
    static const struct table none;
    const struct counter_set *set = table_get(&sets->by_cpu, (size_t)cpu);

    return set && set->state ? &((const struct cpu_counters *)set->state)->bindings : &none;
}

/* Each pointer on the way to the counter is loaded one CPU before it is followed. */
void bindings_prefetch(const struct sets *sets, int cpu, const struct evsel *evsel)
{
    const struct binding *next = table_get(bindings_on(sets, cpu + 1), evsel->slot);

    prefetch_slot(bindings_on(sets, cpu + 3), evsel->slot);
    prefetch(table_get(bindings_on(sets, cpu + 2), evsel->slot), sizeof(*next) + sizeof(*next->operands));
    if (next)
        prefetch(next->operands[0].counter, sizeof(struct counter));
}

uint64_t perf_cpu_stalled(struct counter_set *set, const struct group *wanted)
{
    vec_for_each (const struct perf_group, group, &((struct cpu_counters *)set->state)->groups) {
        if (group->id != wanted->id || group->counters.count < 2 || !group->started)
            continue;
        read_counter(set, group->leader);
        return group->stalled;
    }
    return 0;
}

void bindings_bind(struct counter_set *set, const struct member *member, struct counter *counter)
{
    struct cpu_counters *state = set->state;
    const struct evsel *evsel = member->evsel;
    struct binding *binding = binding_of(set, evsel);

    if (!binding) {
        binding = alloc_array(1, sizeof(*binding) + evsel->event->operand_count * sizeof(*binding->operands));
        binding->evsel = evsel;
        for (size_t i = 0; i < evsel->event->operand_count; i++)
            binding->needed += member_covers(&evsel->members[i], set->env->host, set->cpu);
        table_put(&state->bindings, evsel->slot, binding);
    }

    struct bound_operand *operand = &binding->operands[member->operand];
    if (operand->counter == counter)
        return;

    const bool was_complete = binding_is_complete(binding);
    if (was_complete)
        read_operand(set, binding, member->operand);
    if (operand->counter)
        operand->counter->users--;
    else
        binding->bound++;
    operand->counter = counter;
    counter->users++;

    /* The operands of a formula start together. */
    for (size_t i = 0; i < evsel->event->operand_count && binding_is_complete(binding); i++)
        if (binding->operands[i].counter && (!was_complete || i == member->operand))
            binding->operands[i].last = read_counter(set, binding->operands[i].counter);
}

/* False also if the kernel has given one of its boxes to this CPU, or to another. */
static bool is_as_wanted(const struct counter_set *set, const struct binding *binding)
{
    const struct evsel *evsel = binding->evsel;
    size_t needed = 0;

    for (size_t i = 0; i < evsel->event->operand_count; i++) {
        const bool covers = member_covers(&evsel->members[i], set->env->host, set->cpu);

        if (!covers && binding->operands[i].counter)
            return false;
        needed += covers;
    }
    return backend_keeps(set->env, evsel) && needed == binding->needed;
}

int bindings_drop_unwanted(struct counter_set *set, const struct evlist *wanted)
{
    struct cpu_counters *state = set->state;

    set->env->generation++;
    table_for_each (struct binding, binding, &state->bindings) {
        const struct evsel *evsel = binding->evsel;

        if (wanted && is_as_wanted(set, binding))
            continue;
        if (!backend_has_time(set->env))
            return -EINPROGRESS;
        read_binding(set, binding);
        for (size_t i = 0; i < evsel->event->operand_count; i++)
            if (binding->operands[i].counter)
                binding->operands[i].counter->users--;
        table_put(&state->bindings, evsel->slot, NULL);
        free(binding);
    }
    return 0;
}
