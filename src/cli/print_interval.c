/* A report as one line, for stat -I. */
#include <math.h>

#include "cli/answers.h"
#include "cli/events.h"
#include "cli/output.h"
#include "cli/print.h"

enum {
    COUNT_WIDTH = 14
};

static const struct {
    enum answer answer;
    const char *heading;
} shown[] = {{ANSWER_CPUS, "  CPUs"},
             {ANSWER_IPC, "  IPC"},
             {ANSWER_WAITING_CPU, "wait-CPU%"},
             {ANSWER_WAITING_THROTTLED, "throttled%"},
             {ANSWER_WAITING_BLOCKED, "blocked%"}};

static char mark_of(const struct total *total)
{
    if (total->lacks)
        return '*';
    return total_percent_measured(total) < 99.995 ? '~' : ' ';
}

static void append_number(char **line, size_t width, int decimals, long double number, char mark)
{
    if (isnan(number))
        alloc_append(line, " %*s ", (int)width, "-");
    else
        alloc_append(line, " %*.*Lf%c", (int)width, decimals, number, mark);
}

/* Returns the end of the line, which says why a total is marked or missing. */
static const char *append_totals(const struct report *report, char **header, char **line)
{
    const char *remark = "";

    vec_for_each (const struct total, total, &report->totals) {
        const struct column *column = total->column;
        AUTO_FREE char *heading = events_label(column->event);

        if (column->is_hidden || (total_index > 0 && events_is_of_fraction(column->event)))
            continue;
        if (column->is_time || *column->unit)
            alloc_append(&heading, "/%s", column->is_time ? "ms" : column->unit);

        const size_t width = MAX(COUNT_WIDTH, strlen(heading));
        const char mark = mark_of(total);
        alloc_append(header, " %*s ", (int)width, heading);
        append_number(line, width, *column->unit ? 2 : 0,
                      column->is_time ? total->value / MILLISECOND : total->value, mark);
        if (total->why_none)
            remark = total->why_none;
        else if (mark == '*')
            remark = "* too low";
        else if (mark == '~' && !*remark)
            remark = "~ took turns";
    }
    return remark;
}

static void append_answer(const struct report *report, enum answer answer, const char *heading, char **header,
                          char **line)
{
    const double factor = answer_forms[answer].factor;

    alloc_append(header, " %s ", heading);
    append_number(line, strlen(heading), factor == 1 ? 2 : 1, report->answers[answer] * factor, ' ');
}

/* The counts of the line are no help for a share that is a product. */
static void append_products(const struct report *report, char **header, char **line)
{
    AUTO_CLEAR struct vec columns = {0};

    vec_for_each (const struct total, total, &report->totals)
        vec_append(&columns, total->column);
    for (enum answer answer = 0; answer < ANSWER_WAITING_CPU; answer++) {
        const struct answer_form *form = &answer_forms[answer];
        AUTO_FREE char *heading = alloc_format("%5s", form->heading ? form->heading : "");

        if ((formula_named(form->name)->fraction || text_after(form->name, "stalled.")) &&
            answers_has_events(&columns, answer))
            append_answer(report, answer, heading, header, line);
    }
}

/* Returns what the end of the line should say, or NULL. */
static const char *append_metrics(const struct report *report, char **header, char **line)
{
    const char *remark = NULL;

    vec_for_each (const struct metric_value, metric, &report->metrics) {
        AUTO_FREE char *heading = metric_value_heading(metric);
        const size_t width = MAX(COUNT_WIDTH, strlen(heading));

        alloc_append(header, " %*s ", (int)width, heading);
        append_number(line, width, metric_value_decimals(metric->value), metric->value,
                      metric->past > 0 ? '!' : ' ');
        remark = metric->past > 0 ? "! past its threshold" : remark ? remark : metric->why_none;
    }
    return remark;
}

void print_interval_text(const struct report *report, double time, bool is_first, FILE *out)
{
    AUTO_FREE char *header = alloc_format("%9s", "time");
    AUTO_FREE char *line = alloc_format("%9.3f", time);
    const char *remark = append_totals(report, &header, &line);

    for (size_t i = 0; i < COUNT_OF(shown); i++)
        append_answer(report, shown[i].answer, shown[i].heading, &header, &line);
    append_products(report, &header, &line);

    const char *of_metrics = append_metrics(report, &header, &line);
    remark = *remark || !of_metrics ? remark : of_metrics;
    if (is_first)
        output_line(out, "%s", header);
    output_line(out, "%s %s", line, *remark || !report->waiting.why_none ? remark : report->waiting.why_none);
}
