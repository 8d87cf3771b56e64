/* The perf engine: groups opened with perf_event_open, changed one at a time while the rest run on. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "engine/engine.h"
#include "engine/group.h"
#include "engine/plan.h"
#include "util/alloc.h"
#include "util/clock.h"

/* The kernel gives the next group a turn every 1 to 10 ms, and other tools' groups are in the queue too. */
#define PATIENCE_PER_GROUP (20 * MILLISECOND)
#define LEAST_PATIENCE (150 * MILLISECOND)

static void read_group(struct meter *meter, struct group *group)
{
    if (group->round != meter->round && !group_read(group))
        meter->lost = true;
    group->round = meter->round;
}

static void perf_read(struct meter *meter, struct reading *source)
{
    read_group(meter, counter_of(source)->group);
}

/* The new counter runs before the old one is read, so a term that moves misses next to nothing. */
static void move_term(struct meter *meter, struct gauge *gauge, size_t index)
{
    struct gauge_term *term = &gauge->terms[index];
    struct group *group = counter_of(term->planned)->group;

    if (term->source)
        perf_read(meter, term->source);
    read_group(meter, group);
    gauge_bind(gauge, index, term->planned);
    group->unproven = true;
    group->stalled = 0;
}

static void close_unneeded(struct meter *meter)
{
    struct vec *groups = meter->state;
    size_t kept = 0;

    vec_for_each (struct group, group, groups)
        vec_for_each (struct counter, counter, &group->counters)
            counter->needed = false;
    vec_for_each (const struct gauge, gauge, &meter->gauges)
        for (size_t i = 0; i < gauge->event->operand_count; i++)
            if (gauge->terms[i].source)
                counter_of(gauge->terms[i].source)->needed = true;

    vec_for_each (struct group, group, groups) {
        if (group_prune(group))
            groups->items[kept++] = group;
        else
            group_close(group);
    }
    groups->count = kept;
}

static int start_planned(const struct meter *meter)
{
    int error = 0;

    vec_for_each (const struct gauge, gauge, &meter->gauges)
        for (size_t i = 0; i < gauge->event->operand_count && error == 0; i++)
            if (gauge->terms[i].planned)
                error = group_start(counter_of(gauge->terms[i].planned)->group);
    return error;
}

/* Carries out the plan, or forgets one that failed. Returns the error of a group that does not start. */
static int conclude_plan(struct meter *meter, bool is_planned)
{
    const int error = is_planned ? start_planned(meter) : 0;
    const bool succeeded = is_planned && error == 0;

    meter->round++;
    vec_for_each (struct gauge, gauge, &meter->gauges) {
        for (size_t i = 0; i < gauge->event->operand_count; i++) {
            if (succeeded && gauge->terms[i].planned && gauge->terms[i].planned != gauge->terms[i].source)
                move_term(meter, gauge, i);
            gauge->terms[i].planned = NULL;
        }
    }
    close_unneeded(meter);
    meter->round++;
    return error;
}

/* If there is no descriptor for that, the group runs on as it is. */
static void replace_idle_leaders(struct meter *meter)
{
    struct vec *groups = meter->state;

    /* Backwards, as each replacement takes a group out of the list and appends one. */
    for (size_t i = groups->count; i-- > 0;)
        if (group_wastes_leader(groups->items[i]))
            conclude_plan(meter, plan_move(meter, groups, groups->items[i], 1) == 0);
}

static int perf_arrange(struct meter *meter, const struct vec *together, struct reason *why)
{
    if (!meter->state)
        meter->state = alloc_array(1, sizeof(struct vec));

    int error = plan_together(meter, meter->state, together, why);
    const int start_error = conclude_plan(meter, error == 0);

    if (start_error < 0)
        error = reason_set(why, -EOPNOTSUPP, "the kernel does not start the counters of cpu%d (%s)",
                           meter->site.cpu, strerror(-start_error));
    replace_idle_leaders(meter);

    if (meter->gauges.count == 0) {
        vec_clear(meter->state);
        free(meter->state);
        meter->state = NULL;
    }
    return error;
}

/* The kernel accepts a group that fits an empty PMU. Beside the NMI watchdog it may then never run. */
static bool perf_tend(struct meter *meter)
{
    struct vec *groups = meter->state;
    const uint64_t patience = MAX(LEAST_PATIENCE, groups->count * PATIENCE_PER_GROUP);
    bool in_doubt = false;

    meter->round++;
    vec_for_each (struct group, group, groups) {
        if (group->software || group->counters.count < 2)
            continue;

        const uint64_t enabled_before = group->enabled;
        if (group->unproven || group->stalled > patience)
            read_group(meter, group);
        if (group->stalled > patience) {
            const int error = plan_move(meter, groups, group, plan_cut(meter, group));

            group->stalled = 0;
            group->unproven = true;
            conclude_plan(meter, error == 0);
            return true; /* the list of groups has changed */
        }
        /* Time stands still for a cgroup with nothing to run, and that is no reason to keep looking. */
        in_doubt = in_doubt || (group->unproven && group->enabled > enabled_before);
    }
    return in_doubt;
}

const struct engine perf_engine = {
    .name = "perf",
    .schedules_together = true,
    .counts_cgroups = true,
    .arrange = perf_arrange,
    .read = perf_read,
    .tend = perf_tend,
};
