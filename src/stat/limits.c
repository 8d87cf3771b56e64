#include "stat/limits.h"

#include "stat/schedule.h"

/* On which the member takes a counter; all counted ones for NULL. */
static size_t count_cpus(const struct member *member, const struct host *host)
{
    size_t count = 0;

    cpu_list_for_each (cpu, member ? host_online(host) : host_counted(host))
        count += !member || member_covers(member, host, cpu);
    return count;
}

struct cost limits_cost(const struct evlist *evlist, const struct host *host)
{
    AUTO_CLEAR struct vec encodings = {0};
    struct cost cost = {0};

    vec_for_each (const struct group, group, &evlist->groups) {
        const size_t leaders = group->leader == &perf_dummy ? count_cpus(NULL, host) : 0;

        cost = (struct cost){cost.of_machine + leaders, cost.of_cgroup + leaders};
        encodings.count = 0;
        vec_for_each (const struct member, member, &group->members) {
            const struct event *event = member->evsel->event;
            const size_t before = encodings.count;

            operand_include(member_operand(member), &encodings);
            if (encodings.count == before)
                continue;

            const size_t count = (encodings.count - before) * count_cpus(member, host);
            cost.of_machine += count + (member_encoding(member)->type == PERF_TYPE_TRACEPOINT);
            cost.of_cgroup += event_follows_tasks(event) ? count : 0;
        }
    }
    return cost;
}

/* What a process has open stays as it is, however many threads have inherited it since. */
static size_t cost_of_target(const struct target *target, const struct evlist *evlist, struct cost cost)
{
    const struct counter_set *set = table_get(&target->sets.by_cpu, 0);
    size_t sum = 0;

    if (target->uses_bpf)
        return 0;
    if (!target->process)
        return cost.of_cgroup;
    vec_for_each (const struct evsel, evsel, &evlist->evsels) {
        const size_t open = set && set->state && !set->reopen ? perf_thread_descriptors(set, evsel) : 0;

        if (event_follows_tasks(evsel->event))
            sum += open > 0 ? open : evsel->event->operand_count * target->process->threads;
    }
    return sum;
}

static size_t cost_of_machine(const struct collector *collector, struct cost cost,
                              const struct vec *thresholds)
{
    return cost.of_machine + thresholds->count * count_cpus(NULL, collector->env.host);
}

/* Each process has a pidfd. Without BPF, together they have a ring on each CPU. */
static int check_cost(const struct collector *collector, size_t cost, size_t new_processes, size_t limit)
{
    const size_t processes = collector->targets.live_processes + new_processes;
    const bool has_rings = processes > 0 && !collector->targets.processes_use_bpf;
    const size_t rings = has_rings ? (size_t)host_online(collector->env.host)->end : 0;
    const size_t of_holds = collector->holds.all.count > 0 ? collector->holds.all.count + 2 : 0;
    const size_t others =
        collector->other_descriptors + of_holds + (collector->env.bpf ? PROGRAMS_DESCRIPTORS : 0);

    if (cost > COUNTER_LIMIT)
        return -ENOSPC;
    return cost + processes + rings + others > limit ? -EMFILE : 0;
}

int limits_explain(int error, struct reason *why)
{
    if (error == -EMFILE)
        return perf_explain(error, &perf_dummy, 0, why);
    return reason_set(why, error,
                      "more than %d counters would be open, which is the limit (each event takes one on each "
                      "CPU and thread that it counts on); disable or detach something",
                      COUNTER_LIMIT);
}

static size_t cost_with_targets(const struct collector *collector, struct proposal proposal, struct cost cost)
{
    size_t sum = cost_of_machine(collector, cost, proposal.thresholds);

    vec_for_each (const struct target, target, &collector->targets.live)
        sum += target->has_room ? cost_of_target(target, proposal.evlist, cost) : 0;
    return sum;
}

static int check_descriptors(const struct collector *collector, struct proposal proposal, struct reason *why)
{
    const struct attach_plan *plan = proposal.plan ? proposal.plan : &(struct attach_plan){0};
    const size_t limit = perf_sys_descriptor_limit();
    const struct cost cost = limits_cost(proposal.evlist, collector->env.host);
    size_t sum = cost_with_targets(collector, proposal, cost);

    vec_for_each (const struct target, target, &plan->processes) {
        sum += cost_of_target(target, proposal.evlist, cost);

        const int error = check_cost(collector, sum, target_index + 1, limit);
        if (error == 0)
            continue;
        limits_explain(error, why);
        return reason_set(why, error, "process %d: %s", target->id, why->text);
    }
    sum += collector->env.bpf ? 0 : plan->cgroups.count * cost.of_cgroup;

    /* A store that asks for no more is never refused. */
    const int error = check_cost(collector, sum, plan->processes.count, limit);
    if (error == 0 || sum <= cost_with_targets(collector, limits_present(collector), collector->cost))
        return 0;
    return limits_explain(error, why);
}

void limits_give_room(struct collector *collector)
{
    const size_t limit = perf_sys_descriptor_limit();
    size_t sum = cost_of_machine(collector, collector->cost, &collector->thresholds);
    AUTO_CLEAR struct vec in_order = {0};

    for (int has_room = 1; has_room >= 0; has_room--)
        vec_for_each (struct target, target, &collector->targets.live)
            if (target->has_room == has_room)
                vec_append(&in_order, target);
    vec_for_each (struct target, target, &in_order) {
        const size_t cost = cost_of_target(target, &collector->evlist, collector->cost);
        const int error = cost > 0 ? check_cost(collector, sum + cost, 0, limit) : 0;

        target->has_room = error == 0;
        sum += target->has_room ? cost : 0;
        collector->targets.missed += error < 0 && target->kind == TARGET_CGROUP && target->no_room == 0;
        target->no_room = error < 0 ? error : target->no_room;
    }
}

/* Appends the encodings of the core's counters that the machine and the thresholds take on that CPU. */
static size_t collect_encodings(const struct host *host, struct proposal proposal, int cpu,
                                struct vec *encodings)
{
    vec_for_each (const struct group, group, &proposal.evlist->groups)
        if (member_is_of_core_pmu(group->members.items[0]))
            schedule_encodings_on(host, &group->members, cpu, encodings);

    const size_t of_machine = encodings->count;
    vec_for_each (const struct threshold, threshold, proposal.thresholds) {
        const struct encoding *encoding = &threshold->event->operands[0].encoding;

        if (!encoding_is_software(encoding) && event_covers(threshold->event, host, cpu))
            vec_append(encodings, encoding);
    }
    return of_machine;
}

int limits_check_fit(const struct collector *collector, struct proposal proposal, struct reason *why)
{
    const struct targets *targets = &collector->targets;
    const struct attach_plan *plan = proposal.plan ? proposal.plan : &(struct attach_plan){0};
    /* Beside the machine, one cgroup and one process may be running with counters of their own. */
    const size_t copies =
        (size_t)(!collector->env.bpf && targets->patterns.count + plan->patterns.count > 0) +
        (!targets->processes_use_bpf && targets->live_processes + plan->processes.count > 0);
    AUTO_CLEAR struct vec encodings = {0};
    struct cpu_list cpus;
    int error = 0;

    host_one_of_each_kind(collector->env.host, &cpus);
    for (int cpu = cpu_list_next(&cpus, 0); cpu >= 0 && error == 0; cpu = cpu_list_next(&cpus, cpu + 1)) {
        encodings.count = 0;

        const size_t of_machine = collect_encodings(collector->env.host, proposal, cpu, &encodings);
        for (size_t i = 0; i < of_machine * copies; i++)
            vec_append(&encodings, encodings.items[i % of_machine]);
        error = encodings.count > 0 ? schedule_try_core_group(&encodings, cpu) : 0;
        if (error == -EINVAL || error == -ENOSPC || error == -E2BIG)
            error =
                reason_set(why, -ENOSPC,
                           "the events need %zu hardware counters, which do not fit the PMU of cpu%d at "
                           "once%s; use fewer, or keep papi.control.multiplex at 1",
                           encodings.count, cpu, perf_sys_has_watchdog() ? " beside the NMI watchdog" : "");
        else if (error < 0)
            error = perf_explain(error, encodings.items[0], cpu, why);
    }
    return error;
}

int limits_explain_crowded(int cpu, struct reason *why)
{
    return reason_set(
        why, -ENOSPC,
        "the events do not all fit the PMU of cpu%d, where the NMI watchdog or another tool holds "
        "counters; use fewer, or keep papi.control.multiplex at 1",
        cpu);
}

/* Whether the counters that it adds get on the PMU beside all that is there now. */
static int check_free_counters(const struct collector *collector, struct proposal proposal,
                               struct reason *why)
{
    cpu_list_for_each (cpu, host_counted(collector->env.host)) {
        AUTO_CLEAR struct vec added = {0};
        AUTO_CLEAR struct vec open = {0};

        collect_encodings(collector->env.host, proposal, cpu, &added);
        collect_encodings(collector->env.host, limits_present(collector), cpu, &open);
        vec_for_each (const struct encoding, encoding, &open) {
            const size_t place = encoding_find(&added, encoding);

            if (place < added.count)
                added.items[place] = added.items[--added.count];
        }
        if (backend_has_time(&collector->env) && perf_try_running(&added, cpu) == -EBUSY)
            return limits_explain_crowded(cpu, why);
    }
    return 0;
}

int limits_check(struct collector *collector, struct proposal proposal, struct reason *why)
{
    const bool needs_threads =
        proposal.plan ? proposal.plan->processes.count > 0 : proposal.evlist != &collector->evlist;
    int error = needs_threads ? process_tree_scan(&collector->targets.tree, why) : 0;

    if (error == 0)
        error = check_descriptors(collector, proposal, why);
    if (error < 0 || collector->settings.multiplex)
        return error;
    error = limits_check_fit(collector, proposal, why);
    return error < 0 || collector->paused || collector->env.is_held
               ? error
               : check_free_counters(collector, proposal, why);
}
