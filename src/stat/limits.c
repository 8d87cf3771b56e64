#include "stat/limits.h"

#include <errno.h>
#include <sys/param.h>

#include "stat/schedule.h"

struct proposal limits_present(const struct counters *counters)
{
    struct proposal proposal = {.evlist = &counters->evlist};

    vec_for_each (const struct threshold, threshold, &counters->thresholds)
        vec_append(&proposal.sampled, threshold->event);
    return proposal;
}

static size_t count_cpus(const struct event *event, const struct host *host)
{
    size_t count = 0;

    cpu_list_for_each (cpu, host_online(host))
        count += !event || event_covers(event, host, cpu);
    return count;
}

struct cost limits_cost(const struct evlist *evlist, const struct host *host)
{
    struct vec encodings = {0};
    struct cost cost = {0};

    vec_for_each (const struct group, group, &evlist->groups) {
        const size_t leaders = group->leader == &perf_dummy ? count_cpus(NULL, host) : 0;

        cost = (struct cost){cost.of_machine + leaders, cost.of_cgroup + leaders};
        encodings.count = 0;
        vec_for_each (const struct member, member, &group->members) {
            const struct event *event = member->evsel->event;

            if (encoding_find(&encodings, member_encoding(member)) < encodings.count)
                continue;
            vec_append(&encodings, member_encoding(member));

            const size_t cpus = count_cpus(event, host);
            cost.of_machine += cpus + (event->origin == ORIGIN_TRACEPOINT);
            cost.of_cgroup += event_follows_tasks(event) ? cpus : 0;
        }
    }
    vec_clear(&encodings);
    return cost;
}

/* What a process has open stays as it is, however many threads have inherited it since. */
static size_t cost_of_target(const struct target *target, const struct evlist *evlist, struct cost cost)
{
    const struct counter_set *set = table_get(&target->sets.by_cpu, 0);
    size_t sum = 0;

    if (!target->process)
        return cost.of_cgroup;
    vec_for_each (const struct evsel, evsel, &evlist->evsels) {
        const size_t open = set && set->state && !set->reopen ? perf_thread_descriptors(set, evsel) : 0;

        if (event_follows_tasks(evsel->event))
            sum += open > 0 ? open : evsel->event->operand_count * target->process->threads;
    }
    return sum;
}

struct usage {
    size_t counters;
    size_t processes; /* each has a pidfd, and together they have a ring on each CPU */
};

static struct usage usage_of_machine(const struct counters *counters, struct cost cost, size_t thresholds)
{
    struct usage usage = {cost.of_machine + thresholds * count_cpus(NULL, counters->env.host), 0};

    vec_for_each (const struct target, target, &counters->targets.live)
        usage.processes += target->kind == TARGET_PROCESS;
    return usage;
}

static int check_usage(const struct counters *counters, struct usage usage, size_t descriptor_limit)
{
    const size_t rings = usage.processes > 0 ? (size_t)host_online(counters->env.host)->end : 0;

    if (usage.counters > COUNTER_LIMIT)
        return -ENOSPC;
    return usage.counters + usage.processes + rings + counters->other_descriptors > descriptor_limit ? -EMFILE
                                                                                                     : 0;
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

static struct usage usage_of(const struct counters *counters, const struct proposal *proposal,
                             struct cost cost)
{
    struct usage usage = usage_of_machine(counters, cost, proposal->sampled.count);

    vec_for_each (const struct target, target, &counters->targets.live)
        usage.counters += target->has_room ? cost_of_target(target, proposal->evlist, cost) : 0;
    return usage;
}

int limits_check_descriptors(const struct counters *counters, const struct proposal *proposal,
                             struct reason *why)
{
    const size_t limit = perf_sys_descriptor_limit();
    const struct cost cost = limits_cost(proposal->evlist, counters->env.host);
    const struct proposal present = {.evlist = &counters->evlist, .sampled = counters->thresholds};
    struct usage usage = usage_of(counters, proposal, cost);

    if (proposal->plan) {
        vec_for_each (const struct target, target, &proposal->plan->processes) {
            usage = (struct usage){usage.counters + cost_of_target(target, proposal->evlist, cost),
                                   usage.processes + 1};

            const int error = check_usage(counters, usage, limit);
            if (error == 0)
                continue;
            limits_explain(error, why);
            return reason_set(why, error, "process %d: %s", target->id, why->text);
        }
        usage.counters += proposal->plan->cgroups.count * cost.of_cgroup;
    }

    /* A store that asks for no more is never refused. */
    const int error = check_usage(counters, usage, limit);
    return error < 0 && usage.counters > usage_of(counters, &present, counters->cost).counters
               ? limits_explain(error, why)
               : 0;
}

void limits_give_room(struct counters *counters)
{
    const size_t limit = perf_sys_descriptor_limit();
    struct usage usage = usage_of_machine(counters, counters->cost, counters->thresholds.count);
    struct vec in_order = {0};

    for (int has_room = 1; has_room >= 0; has_room--)
        vec_for_each (struct target, target, &counters->targets.live)
            if (target->has_room == has_room)
                vec_append(&in_order, target);
    vec_for_each (struct target, target, &in_order) {
        const size_t cost = cost_of_target(target, &counters->evlist, counters->cost);
        const int error =
            check_usage(counters, (struct usage){usage.counters + cost, usage.processes}, limit);

        target->has_room = error == 0 || cost == 0;
        if (target->has_room) {
            usage.counters += cost;
            continue;
        }
        counters->targets.missed += target->kind == TARGET_CGROUP && target->no_room == 0;
        target->no_room = error;
    }
    vec_clear(&in_order);
}

/* Appends the encodings of the core's counters that the machine and the thresholds take on that CPU. */
static size_t collect_encodings(const struct host *host, const struct proposal *proposal, int cpu,
                                struct vec *encodings)
{
    vec_for_each (const struct group, group, &proposal->evlist->groups)
        if (((const struct member *)group->members.items[0])->evsel->event->origin == ORIGIN_CORE)
            schedule_encodings_on(host, &group->members, cpu, encodings);

    const size_t of_machine = encodings->count;
    vec_for_each (const struct event, event, &proposal->sampled)
        if (!encoding_is_software(&event->operands[0].encoding) && event_covers(event, host, cpu))
            vec_append(encodings, &event->operands[0].encoding);
    return of_machine;
}

/* Beside the machine, one cgroup and one process may be running. */
static size_t count_copies(const struct counters *counters, const struct attach_plan *plan)
{
    const bool has_cgroups = counters->targets.patterns.count > 0 || (plan && plan->patterns.count > 0);
    const bool has_processes =
        usage_of_machine(counters, counters->cost, 0).processes > 0 || (plan && plan->processes.count > 0);

    return (size_t)has_cgroups + has_processes;
}

int limits_check_fit(const struct counters *counters, const struct proposal *proposal, struct reason *why)
{
    const size_t copies = count_copies(counters, proposal->plan);
    struct vec encodings = {0};
    struct cpu_list cpus;
    int error = 0;

    host_one_of_each_kind(counters->env.host, &cpus);
    for (int cpu = cpu_list_next(&cpus, 0); cpu >= 0 && error == 0; cpu = cpu_list_next(&cpus, cpu + 1)) {
        encodings.count = 0;

        const size_t of_machine = collect_encodings(counters->env.host, proposal, cpu, &encodings);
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
    vec_clear(&encodings);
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

int limits_check_free_counters(const struct counters *counters, const struct proposal *proposal,
                               struct reason *why)
{
    const struct host *host = counters->env.host;
    struct proposal present = limits_present(counters);
    struct vec added = {0};
    struct vec open = {0};
    int error = 0;

    cpu_list_for_each (cpu, host_online(host)) {
        if (error < 0 || !counters->env.has_time(&counters->env))
            break;
        added.count = open.count = 0;
        collect_encodings(host, proposal, cpu, &added);
        collect_encodings(host, &present, cpu, &open);
        vec_for_each (const struct encoding, encoding, &open) {
            const size_t place = encoding_find(&added, encoding);

            if (place < added.count)
                added.items[place] = added.items[--added.count];
        }
        if (perf_try_running(&added, cpu) == -EBUSY)
            error = limits_explain_crowded(cpu, why);
    }
    vec_clear(&open);
    vec_clear(&added);
    vec_clear(&present.sampled);
    return error;
}
