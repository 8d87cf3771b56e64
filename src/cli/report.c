#include "cli/report.h"

#include <math.h>

void report_init(struct report *report, const struct vec *columns)
{
    *report = (struct report){.start = NAN, .end = NAN, .elapsed = NAN};
    for (enum cgroup_time which = 0; which < CGROUP_TIMES; which++)
        report->times[which] = NAN;
    vec_for_each (const struct column, column, columns)
        vec_append(&report->totals, ALLOC(struct total, .column = column, .value = NAN));
}

void neighbour_free(struct neighbour *neighbour)
{
    free(neighbour->cgroup);
    free(neighbour->command);
    free(neighbour);
}

void report_clear_metrics(struct report *report)
{
    vec_for_each (struct metric_value, metric, &report->metrics)
        free(metric->why_none);
    vec_free_items(&report->metrics);
}

void report_clear(struct report *report)
{
    report_clear_metrics(report);
    vec_for_each (struct total, total, &report->totals)
        free(total->why_none);
    vec_free_items(&report->totals);
    vec_free_items(&report->notes);
    vec_for_each (struct neighbour, neighbour, &report->neighbours)
        neighbour_free(neighbour);
    vec_clear(&report->neighbours);
    free(report->hot_target);
    free(report->bound);
    free(report->state);
    free(report->name);
}

void report_note(struct report *report, const char *sentence)
{
    vec_append(&report->notes, alloc_text(sentence));
}

unsigned int report_lacks(const struct report *report)
{
    unsigned int lacks = 0;

    vec_for_each (const struct total, total, &report->totals)
        if (!isnan(total->value) && !total->column->is_hidden)
            lacks |= total->lacks;
    return lacks;
}

bool total_is_shown(const struct total *total)
{
    return !total->column->is_hidden && (!isnan(total->value) || total->why_none);
}

double total_percent_measured(const struct total *total)
{
    if (isnan(total->value) || total->lacks)
        return NAN;
    return total->enabled > 0 ? 100 * (double)total->running / (double)total->enabled : 100;
}

const char *total_why_partial(const struct total *total)
{
    if (isnan(total->value) || !total->lacks)
        return NULL;
    if (total->lacks & LACKS_STRETCH)
        return "the event was off, paused or held, or a CPU came or went, for part of the time";
    if (total->lacks & LACKS_ON_NODE)
        return "not every node counted it";
    if (total->lacks & LACKS_END)
        return "the end of a run was not sampled";
    return total->lacks & LACKS_START ? "it had run before it was counted"
                                      : "if the job ran on a node that has no samples";
}

char *total_describe_value(const struct total *total)
{
    if (isnan(total->value))
        return alloc_text("<not counted>");
    if (total->column->is_time)
        return alloc_format("%'.2Lf", total->value / MILLISECOND);
    return alloc_format(total->value == floorl(total->value) ? "%'.0Lf" : "%'.2Lf", total->value);
}

char *total_describe_remarks(const struct total *total)
{
    const char *whose = total->column->is_of_machine ? "the whole machine's" : "";

    if (isnan(total->value))
        return alloc_text(total->why_none ? total->why_none : "");
    if (total->lacks)
        return alloc_format("%s%stoo low: %s", whose, *whose ? ", " : "", total_why_partial(total));
    return alloc_format("(%.2f%%) %s", floor(total_percent_measured(total) * 100) / 100, whose);
}

int metric_value_decimals(double value)
{
    return fabs(value) >= 1 || !isnormal(value) ? 2 : MIN(2 - (int)floor(log10(fabs(value))), 12);
}

char *metric_value_heading(const struct metric_value *metric)
{
    return alloc_format("%s%s%s", metric->name, *metric->unit ? "/" : "", metric->unit);
}

int report_compare_rows(const void *a, const void *b)
{
    const struct report *left = *(const struct report *const *)a;
    const struct report *right = *(const struct report *const *)b;
    const long double of_left = fmaxl(((const struct total *)left->totals.items[0])->value, -1);
    const long double of_right = fmaxl(((const struct total *)right->totals.items[0])->value, -1);

    return of_left == of_right ? strcmp(left->name, right->name) : of_left < of_right ? 1 : -1;
}

double ranking_rate(const struct ranking *ranking, const struct total *total)
{
    return (double)total->value / ranking->seconds;
}
