#include "stat/limits.h"

#include "backend/snapshots.h"
#include "sys/perf_explain.h"

enum {
    /* Each takes a turn on the PMU, beside the machine's own groups. */
    USERS_GROUP_LIMIT = 8
};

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
    bool needs_witness = false; /* see backend/witness.h */

    vec_for_each (const struct group, group, &evlist->groups) {
        const size_t leaders = group->leader == &perf_dummy ? count_cpus(NULL, host) : 0;

        cost = (struct cost){cost.of_machine + leaders, cost.of_cgroup + leaders};
        encodings.count = 0;
        vec_for_each (const struct member, member, &group->members) {
            const struct event *event = member->evsel->event;
            const size_t before = encodings.count;

            operand_include(member_operand(member), &encodings);
            if (operand_needs_leader(member_operand(member)) && !vec_has(&encodings, &perf_timer)) {
                vec_append(&encodings, &perf_timer);
                /* The ring of its records. */
                cost.of_machine += count_cpus(member, host);
            }
            if (encodings.count == before)
                continue;

            const size_t count = (encodings.count - before) * count_cpus(member, host);
            cost.of_machine += count + (member_encoding(member)->type == PERF_TYPE_TRACEPOINT);
            cost.of_cgroup += event_follows_tasks(event) ? count : 0;
            needs_witness = needs_witness || (event_follows_tasks(event) && group->leader != &perf_dummy);
        }
    }
    cost.of_cgroup += needs_witness ? count_cpus(NULL, host) : 0;
    return cost;
}

static size_t cost_of_target(const struct target *target, const struct evlist *evlist, struct cost cost)
{
    return target->attribution->ops->cost(target, evlist, cost);
}

static struct overhead overhead_of(const struct collector *collector)
{
    struct overhead sum = {0};

    attributions_for_each (attribution, &collector->targets) {
        const struct overhead overhead = attribution->ops->overhead(attribution);

        sum = (struct overhead){sum.descriptors + overhead.descriptors, sum.copies + overhead.copies};
    }
    return sum;
}

static size_t cost_of_machine(const struct collector *collector, struct cost cost,
                              const struct vec *thresholds)
{
    return cost.of_machine + thresholds->count * count_cpus(NULL, collector->env.host);
}

/* The descriptors that are left for counters. Each process has a pidfd. */
static size_t find_room(const struct collector *collector)
{
    const size_t limit = perf_sys_descriptor_limit();
    const size_t of_holds = collector->holds.all.count > 0 ? collector->holds.all.count + 2 : 0;
    const size_t others = collector->other_descriptors + of_holds + collector->targets.live_processes +
                          overhead_of(collector).descriptors + snapshots_descriptors(&collector->env);

    return limit - MIN(limit, others);
}

static int check_cost(size_t cost, size_t new_processes, size_t room)
{
    if (cost > COUNTER_LIMIT)
        return -ENOSPC;
    return cost + new_processes > room ? -EMFILE : 0;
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

/* The cgroups that users have made, and what users measure. */
static bool gives_way(const struct targets *targets, const struct target *target)
{
    return target->standing.is_delegated || targets_asker_of(targets, target) == ASKER_USER;
}

/* Those that give way count for nothing. */
static size_t cost_with_targets(const struct collector *collector, struct proposal proposal, struct cost cost)
{
    size_t sum = cost_of_machine(collector, cost, proposal.thresholds);

    targets_for_each (target, &collector->targets)
        if (target->no_room == 0 && !gives_way(&collector->targets, target))
            sum += cost_of_target(target, proposal.evlist, cost);
    return sum;
}

static int check_descriptors(const struct collector *collector, struct proposal proposal, struct reason *why)
{
    const struct attach_plan *plan = proposal.plan ? proposal.plan : &(struct attach_plan){0};
    const size_t room = find_room(collector);
    const struct cost cost = limits_cost(proposal.evlist, collector->env.host);
    size_t sum = cost_with_targets(collector, proposal, cost);
    size_t new_processes = 0;

    vec_for_each (const struct target, target, &plan->processes) {
        if (target->is_live)
            continue;
        sum += cost_of_target(target, proposal.evlist, cost);

        const int error = check_cost(sum, ++new_processes, room);
        if (error == 0)
            continue;
        limits_explain(error, why);
        return reason_set(why, error, "process %d: %s", target->id, why->text);
    }
    if (plan->new_cgroups > 0)
        sum += plan->new_cgroups * collector->targets.of_cgroups->ops->cost(NULL, proposal.evlist, cost);

    /* A store that asks for no more is never refused. */
    const int error = check_cost(sum, new_processes, room);
    if (error == 0 || sum <= cost_with_targets(collector, limits_present(collector), collector->cost))
        return 0;
    return limits_explain(error, why);
}

static void list_by_claim(const struct targets *targets, struct vec *in_order)
{
    for (int is_last = 0; is_last <= 1; is_last++)
        for (int had_room = 1; had_room >= 0; had_room--)
            targets_for_each (target, targets)
                if (gives_way(targets, target) == is_last && target->had_room == had_room)
                    vec_append(in_order, target);
}

bool limits_give_room(struct collector *collector)
{
    AUTO_CLEAR struct vec in_order = {0};
    bool lacks_room = false;

    /* No target has counters of its own. */
    if (overhead_of(collector).copies == 0)
        return false;

    const size_t room = find_room(collector);
    size_t sum = cost_of_machine(collector, collector->cost, &collector->thresholds);
    list_by_claim(&collector->targets, &in_order);
    vec_for_each (struct target, target, &in_order) {
        const size_t cost = cost_of_target(target, &collector->evlist, collector->cost);

        target->no_room = cost > 0 ? check_cost(sum + cost, 0, room) : 0;
        target->had_room = target->no_room == 0;
        if (target->had_room) {
            sum += cost;
            continue;
        }
        collector->targets.missed += target->kind == TARGET_CGROUP && !target->was_missed;
        target->was_missed = lacks_room = true;
        /* Of one that is new, its start will tell. */
        if (target->start != START_UNKNOWN)
            target_note_gap(target);
    }
    return lacks_room;
}

/* Appends the encodings of the core's counters that the machine and the thresholds take on that CPU. */
static size_t collect_encodings(const struct host *host, struct proposal proposal, int cpu,
                                struct vec *encodings)
{
    vec_for_each (const struct group, group, &proposal.evlist->groups)
        if (member_is_of_core_pmu(group->members.items[0]))
            group_encodings_on(host, &group->members, cpu, encodings);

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
    const size_t copies = overhead_of(collector).copies;
    AUTO_CLEAR struct vec encodings = {0};
    struct cpu_list cpus;
    int error = 0;

    host_one_of_each_kind(collector->env.host, &cpus);
    for (int cpu = cpu_list_next(&cpus, 0); cpu >= 0 && error == 0; cpu = cpu_list_next(&cpus, cpu + 1)) {
        encodings.count = 0;

        const size_t of_machine = collect_encodings(collector->env.host, proposal, cpu, &encodings);
        for (size_t i = 0; i < of_machine * copies; i++)
            vec_append(&encodings, encodings.items[i % of_machine]);
        error = encodings.count > 0 ? group_try_on_core(&encodings, cpu) : 0;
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

static size_t count_private_groups(const struct evlist *evlist, const struct host *host, int cpu)
{
    size_t count = 0;

    vec_for_each (const struct group, group, &evlist->groups) {
        bool is_on_pmu = false;
        bool is_private = true;

        vec_for_each (const struct member, member, &group->members) {
            is_on_pmu = is_on_pmu || (member_is_of_core_pmu(member) && member_covers(member, host, cpu));
            is_private = is_private && (member->evsel->is_private || !member->evsel->on);
        }
        count += is_on_pmu && is_private;
    }
    return count;
}

int limits_check_users_groups(const struct collector *collector, const struct evlist *draft,
                              struct reason *why)
{
    const struct host *host = collector->env.host;
    struct cpu_list cpus;

    host_one_of_each_kind(host, &cpus);
    cpu_list_for_each (cpu, &cpus) {
        const size_t count = count_private_groups(draft, host, cpu);

        if (count > USERS_GROUP_LIMIT && count > count_private_groups(&collector->evlist, host, cpu))
            return reason_set(why, -ENOSPC,
                              "the events of all users would take %zu turns on the PMU, and they may take "
                              "%d; use fewer, or try later",
                              count, USERS_GROUP_LIMIT);
    }
    return 0;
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
    /* What new events cost depends on how many threads each process has now. */
    int error = proposal.evlist != &collector->evlist ? targets_survey(&collector->targets, why) : 0;

    if (error < 0)
        return error;
    error = check_descriptors(collector, proposal, why);
    if (error < 0 || collector->settings.multiplex)
        return error;
    error = limits_check_fit(collector, proposal, why);
    return error < 0 || collector->paused || collector->env.is_held
               ? error
               : check_free_counters(collector, proposal, why);
}
