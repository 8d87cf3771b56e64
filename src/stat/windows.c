#include "stat/windows.h"

/* In different turns, a burst can mislead. */
#define ENOUGH_TOGETHER 1e8
#define ENOUGH_APART 5e9

struct window_start {
    const struct evsel *evsel;
    struct tally {
        double counted;
        uint64_t enabled;
        uint64_t running;
    } operands[];
};

struct window window_measure(struct window_start **start, const struct evsel *evsel,
                             const struct count *count)
{
    const struct event *event = evsel->event;
    struct window window = {0};

    if (!*start || (*start)->evsel != evsel) {
        free(*start);
        *start = alloc_array(1, sizeof(**start) + event->operand_count * sizeof(struct tally));
        (*start)->evsel = evsel;
    }
    for (size_t i = 0; i < event->operand_count; i++) {
        const struct scaler *now = &count->scalers[i];
        const struct tally *then = &(*start)->operands[i];
        const struct difference growth = {now->counted - then->counted, now->enabled - then->enabled,
                                          now->running - then->running, NULL};

        /* It is another kind of core's. */
        if (now->enabled == 0)
            continue;
        if (growth.running == 0 || !difference_is_measured(growth))
            return (struct window){.time = growth.enabled};

        const uint64_t turns = growth.running >= growth.enabled ? UINT64_MAX : growth.running;
        window = (struct window){true, window.count + event->operands[i].weight * difference_scale(growth),
                                 MAX(window.most, growth.value), growth.enabled,
                                 !window.is_measured || window.turns == turns ? turns : 0};
    }
    return window;
}

void window_restart(struct window_start *start, const struct counts *counts, int cpu)
{
    const struct count *count = start ? counts_find(counts, cpu, start->evsel) : NULL;

    for (size_t i = 0; count && i < start->evsel->event->operand_count; i++)
        start->operands[i] =
            (struct tally){count->scalers[i].counted, count->scalers[i].enabled, count->scalers[i].running};
}

bool windows_are_aligned(struct window a, struct window b)
{
    const uint64_t shorter = MIN(a.time, b.time);

    return shorter == 0 || MAX(a.time, b.time) - shorter <= shorter / 10;
}

bool windows_ran_together(struct window a, struct window b)
{
    return a.turns > 0 && a.turns == b.turns;
}

bool windows_can_compare(struct window a, struct window b)
{
    return a.is_measured && b.is_measured && windows_are_aligned(a, b) &&
           MAX(a.most, b.most) >= (windows_ran_together(a, b) ? ENOUGH_TOGETHER : ENOUGH_APART);
}
