#include "engine/plan.h"

#include <errno.h>

struct plan {
    const struct meter *meter;
    struct vec *groups;
    struct group *filling;          /* the last group opened for this plan */
    const struct encoding *refused; /* what the kernel's last error was about */
};

static bool is_shortage(int error)
{
    return error == -EMFILE || error == -ENFILE || error == -ENOMEM;
}

static void include_hardware_terms(struct vec *encodings, const struct gauge *gauge)
{
    for (size_t i = 0; i < gauge->event->operand_count; i++)
        if (!encoding_is_software(&gauge->event->operands[i].encoding))
            encoding_include(encodings, &gauge->event->operands[i].encoding);
}

/* Points each term that the group can count at it. */
static void assign(struct gauge *gauge, const struct group *group)
{
    for (size_t i = 0; i < gauge->event->operand_count; i++) {
        struct counter *counter = group_find(group, &gauge->event->operands[i].encoding);

        if (counter)
            gauge->terms[i].planned = &counter->sample;
    }
}

static size_t overlap(const struct group *group, const struct vec *encodings)
{
    size_t shared = 0;

    vec_for_each (const struct encoding, encoding, encodings)
        shared += group_find(group, encoding) != NULL;
    return shared;
}

static struct group *most_overlapping(const struct plan *plan, const struct vec *encodings)
{
    struct group *best = NULL;
    size_t most = 0;

    vec_for_each (struct group, group, plan->groups) {
        const size_t shared = overlap(group, encodings);

        if (shared > most) {
            best = group;
            most = shared;
        }
    }
    return best;
}

static int open_group(struct plan *plan, const struct vec *encodings)
{
    struct group *group;
    const int error = group_open(&group, plan->meter->site, encodings, &plan->refused);

    if (error < 0)
        return error;
    vec_append(plan->groups, group);
    plan->filling = group;
    return 0;
}

/* Finds or makes one group that has all the encodings, with as few new counters as it can. */
static int house(struct plan *plan, const struct vec *encodings, struct group **home)
{
    struct group *const candidates[] = {most_overlapping(plan, encodings), plan->filling};

    for (size_t i = 0; i < sizeof(candidates) / sizeof(struct group *); i++) {
        if (!candidates[i])
            continue;

        const int error = group_extend(candidates[i], encodings, &plan->refused);
        *home = candidates[i];
        if (error == 0 || is_shortage(error))
            return error;
    }

    const int error = open_group(plan, encodings);
    *home = plan->filling;
    return error;
}

static int place_in_one_group(struct plan *plan, const struct vec *gauges)
{
    struct vec encodings = {0};
    struct group *home = NULL;

    vec_for_each (const struct gauge, gauge, gauges)
        include_hardware_terms(&encodings, gauge);

    const int error = encodings.count > 0 ? house(plan, &encodings, &home) : 0;
    if (error == 0 && home)
        vec_for_each (struct gauge, gauge, gauges)
            assign(gauge, home);
    vec_clear(&encodings);
    return error;
}

/* The last resort for hardware terms, and the rule for software terms, which always run. */
static int place_terms_singly(struct plan *plan, struct gauge *gauge, bool software)
{
    for (size_t i = 0; i < gauge->event->operand_count; i++) {
        void *encoding = &gauge->event->operands[i].encoding;
        const struct vec alone = {.items = &encoding, .count = 1};
        struct group *home;

        if (encoding_is_software(encoding) != software)
            continue;

        const int error = house(plan, &alone, &home);
        if (error < 0)
            return error;
        gauge->terms[i].planned = &group_find(home, encoding)->sample;
    }
    return 0;
}

static bool uses_group(const struct gauge *gauge, const struct vec *groups)
{
    for (size_t i = 0; i < gauge->event->operand_count; i++)
        if (gauge->terms[i].source && vec_has(groups, counter_of(gauge->terms[i].source)->group))
            return true;
    return false;
}

/* Merges every group that has one of the wanted counters, so that nothing is counted twice. */
static int place_with_neighbours(struct plan *plan, const struct vec *together)
{
    struct vec encodings = {0};
    struct vec touched = {0};
    struct vec gauges = {0};

    vec_for_each (const struct gauge, gauge, together) {
        include_hardware_terms(&encodings, gauge);
        vec_append(&gauges, gauge);
    }
    vec_for_each (const struct group, group, plan->groups)
        if (overlap(group, &encodings) > 0)
            vec_append(&touched, group);
    vec_for_each (const struct gauge, gauge, &plan->meter->gauges)
        if (uses_group(gauge, &touched))
            vec_append(&gauges, gauge);

    const int error = touched.count > 1 ? place_in_one_group(plan, &gauges) : -ENOSPC;
    vec_clear(&gauges);
    vec_clear(&touched);
    vec_clear(&encodings);
    return error;
}

static int place_event_by_event(struct plan *plan, const struct vec *together)
{
    vec_for_each (struct gauge, gauge, together) {
        void *item = gauge;
        const struct vec alone = {.items = &item, .count = 1};

        /* Moving it would only part it from the events that it runs with now. */
        if (gauge_state(gauge) != GAUGE_CLOSED)
            continue;

        int error = place_in_one_group(plan, &alone);
        if (error < 0 && !is_shortage(error))
            error = place_terms_singly(plan, gauge, false);
        if (error < 0)
            return error;
    }
    return 0;
}

static int explain(const struct plan *plan, int error, const struct vec *gauges, struct reason *why)
{
    const char *name = "";

    vec_for_each (const struct gauge, gauge, gauges)
        for (size_t i = 0; i < gauge->event->operand_count; i++)
            if (!*name && encoding_equal(&gauge->event->operands[i].encoding, plan->refused))
                name = gauge->event->name;

    /* Linux starts the controller in new cgroups only once the root's controllers have been set. */
    if (error == -ENOENT && plan->meter->site.in_cgroup)
        error = reason_set(why, -EOPNOTSUPP,
                           "the cgroup is gone or lacks the perf_event controller; enable any controller "
                           "in the root's cgroup.subtree_control");
    else
        error = perf_explain(error, plan->refused, plan->meter->site.cpu, why);
    return reason_set(why, error, "%s cannot be counted: %s", name, why->text);
}

int plan_together(const struct meter *meter, struct vec *groups, const struct vec *together,
                  struct reason *why)
{
    struct plan plan = {.meter = meter, .groups = groups};
    int error = place_with_neighbours(&plan, together);

    if (error < 0)
        error = place_in_one_group(&plan, together);
    if (error < 0 && !is_shortage(error))
        error = place_event_by_event(&plan, together);

    /* Software counters never join a running group: on some kernels a clock that does so stays 0. */
    plan.filling = NULL;
    for (size_t i = 0; i < together->count && error == 0; i++)
        error = place_terms_singly(&plan, together->items[i], true);
    return error < 0 ? explain(&plan, error, together, why) : 0;
}

static bool parts_an_event(const struct meter *meter, const struct group *group, size_t cut)
{
    const struct vec head = {.items = group->counters.items, .count = cut};

    vec_for_each (const struct gauge, gauge, &meter->gauges) {
        bool in_head = false;
        bool in_tail = false;

        for (size_t i = 0; i < gauge->event->operand_count; i++) {
            const struct counter *counter = counter_of(gauge->terms[i].source);

            if (counter->group == group)
                *(vec_has(&head, counter) ? &in_head : &in_tail) = true;
        }
        if (in_head && in_tail)
            return true;
    }
    return false;
}

size_t plan_cut(const struct meter *meter, const struct group *group)
{
    const size_t count = group->counters.count;
    const size_t middle = (count + 1) / 2;

    for (size_t step = 0; step < middle; step++) {
        if (middle + step < count && !parts_an_event(meter, group, middle + step))
            return middle + step;
        if (!parts_an_event(meter, group, middle - step))
            return middle - step;
    }
    return middle;
}

int plan_move(const struct meter *meter, struct vec *groups, const struct group *group, size_t first)
{
    struct plan plan = {.meter = meter, .groups = groups};
    struct vec encodings = {0};

    for (size_t i = first; i < group->counters.count; i++)
        vec_append(&encodings, &((const struct counter *)group->counters.items[i])->encoding);

    const int error = open_group(&plan, &encodings);
    vec_clear(&encodings);
    if (error < 0)
        return error;

    vec_for_each (struct gauge, gauge, &meter->gauges) {
        for (size_t i = 0; i < gauge->event->operand_count; i++) {
            const struct counter *old = counter_of(gauge->terms[i].source);
            struct counter *moved = old->group == group ? group_find(plan.filling, &old->encoding) : NULL;

            if (moved)
                gauge->terms[i].planned = &moved->sample;
        }
    }
    return 0;
}
