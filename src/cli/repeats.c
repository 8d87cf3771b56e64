#include "cli/repeats.h"

#include <math.h>

/* Equal numbers give exactly that mean, and a spread of 0. One NAN makes both NAN. */
void spread_add(struct spread *spread, long double number)
{
    const long double distance = number - spread->mean;

    spread->mean += distance / ++spread->count;
    spread->squares += distance * (number - spread->mean);
}

double spread_stddev(const struct spread *spread)
{
    return spread->count < 2 ? NAN : (double)sqrtl(spread->squares / (spread->count - 1));
}

void repeats_init(struct repeats *repeats, const struct vec *columns)
{
    *repeats = (struct repeats){.totals = alloc_array(columns->count + 1, sizeof(*repeats->totals))};
    report_init(&repeats->report, columns);
}

/* A mean is past its threshold if most runs were. */
static void add_metrics(struct repeats *repeats, const struct report *run)
{
    if (!repeats->metrics)
        repeats->metrics = alloc_array(2 * run->metrics.count + 1, sizeof(*repeats->metrics));
    vec_for_each (const struct metric_value, of_run, &run->metrics) {
        struct spread *spreads = &repeats->metrics[2 * of_run_index];

        if (repeats->report.repeats == 0)
            vec_append(&repeats->report.metrics,
                       ALLOC(struct metric_value, .name = of_run->name, .unit = of_run->unit));

        struct metric_value *mean = repeats->report.metrics.items[of_run_index];
        spread_add(&spreads[0], of_run->value);
        spread_add(&spreads[1], of_run->past);
        mean->value = (double)spreads[0].mean;
        mean->stddev = spread_stddev(&spreads[0]);
        mean->past = (double)roundl(spreads[1].mean);
        if (of_run->why_none && !mean->why_none)
            mean->why_none = alloc_text(of_run->why_none);
    }
}

void repeats_add(struct repeats *repeats, const struct report *run)
{
    struct report *mean = &repeats->report;

    vec_for_each (struct total, total, &mean->totals) {
        const struct total *of_run = run->totals.items[total_index];
        struct spread *spread = &repeats->totals[total_index];

        spread_add(spread, of_run->value);
        total->value = spread->mean;
        total->stddev = spread_stddev(spread);
        total->lacks |= of_run->lacks;
        total->enabled += of_run->enabled;
        total->running += of_run->running;
        if (of_run->why_none && !total->why_none)
            total->why_none = alloc_text(of_run->why_none);
    }
    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++) {
        spread_add(&repeats->answers[answer], run->answers[answer]);
        mean->answers[answer] = (double)repeats->answers[answer].mean;
        mean->answer_stddevs[answer] = spread_stddev(&repeats->answers[answer]);
    }
    add_metrics(repeats, run);
    spread_add(&repeats->elapsed, run->elapsed);
    mean->elapsed = (double)repeats->elapsed.mean;
    mean->elapsed_stddev = spread_stddev(&repeats->elapsed);
    mean->waiting.why_none = mean->waiting.why_none ? mean->waiting.why_none : run->waiting.why_none;
    mean->repeats++;
}

void repeats_clear(struct repeats *repeats)
{
    report_clear(&repeats->report);
    free(repeats->totals);
    free(repeats->metrics);
}
