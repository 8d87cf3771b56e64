/* A ranking as text. */
#include <math.h>

#include "cli/answers.h"
#include "cli/events.h"
#include "cli/output.h"
#include "cli/pod_names.h"
#include "cli/print.h"

enum {
    RATE_WIDTH = 14,
    IPC_WIDTH = 5,
    METRIC_WIDTH = 10,
    THREADS_SHOWN = 20,
};

/* One column of the table: a rate, a metric of -M, or else an answer. */
struct field {
    const struct column *column;
    size_t index; /* of the total, the metric or the answer */
    int width;
    bool is_metric;
};

static bool shows_answer(const struct ranking *ranking, enum answer answer)
{
    return answer_forms[answer].heading && answers_has_events(ranking->columns, answer);
}

/* The portable counters are there for their shares and ratios. The first column sorts, and so it stays. */
static bool shows_rate(const struct ranking *ranking, const struct column *column)
{
    if (column == ranking->columns->items[0])
        return !column->is_hidden;
    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++) {
        AUTO_CLEAR struct vec events = {0};

        if (shows_answer(ranking, answer))
            formula_list_events(formula_named(answer_forms[answer].name), &events);
        for (size_t i = 0; i + 1 < events.count; i++)
            if (strcmp(events.items[i], column->event) == 0 &&
                strcmp(events.items[events.count - 1], column->event) != 0)
                return false;
    }
    return !column->is_hidden && !events_is_of_fraction(column->event);
}

static void add_field(struct vec *fields, char **header, struct field field, const char *heading)
{
    field.width = MAX(field.width, (int)strlen(heading));
    alloc_append(header, "%*s ", field.width, heading);
    vec_append(fields, ALLOC_COPY(field));
}

/* Returns the header. */
static char *choose_fields(const struct ranking *ranking, struct vec *fields)
{
    char *header = NULL;

    vec_for_each (const struct column, column, ranking->columns) {
        AUTO_FREE char *heading = events_label(column->event);

        if (ranking->shows_totals)
            alloc_append(&heading, "%s", column->is_time ? "/ms" : "");
        else
            alloc_append(&heading, column->is_time ? " %%" : "/s");
        if (shows_rate(ranking, column))
            add_field(fields, &header, (struct field){column, column_index, RATE_WIDTH, false}, heading);
    }
    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++)
        if (shows_answer(ranking, answer))
            add_field(fields, &header, (struct field){NULL, answer, 0, false}, answer_forms[answer].heading);
    add_field(fields, &header, (struct field){NULL, ANSWER_IPC, IPC_WIDTH, false}, "IPC");
    if (ranking->rows.count == 0)
        return header;
    vec_for_each (const struct metric_value, metric,
                  &((const struct report *)ranking->rows.items[0])->metrics) {
        AUTO_FREE char *heading = metric_value_heading(metric);

        add_field(fields, &header, (struct field){NULL, metric_index, METRIC_WIDTH, true}, heading);
    }
    return header;
}

static double number_of(const struct ranking *ranking, const struct total *total)
{
    if (ranking->shows_totals)
        return (double)total->value / (total->column->is_time ? (double)MILLISECOND : 1);
    return ranking_rate(ranking, total) * (total->column->is_time ? 100.0 / SECOND : 1);
}

/* Returns whether it is past its threshold. */
static bool append_metric(char **line, const struct metric_value *metric, int width)
{
    if (isnan(metric->value))
        alloc_append(line, "%*s ", width, "-");
    else
        alloc_append(line, "%*.*f%c", width, metric_value_decimals(metric->value), metric->value,
                     metric->past > 0 ? '!' : ' ');
    return metric->past > 0;
}

static void append_field(char **line, const struct ranking *ranking, const struct report *row,
                         const struct field *field)
{
    const struct total *total = field->column ? row->totals.items[field->index] : NULL;
    const double number =
        total ? number_of(ranking, total) : row->answers[field->index] * answer_forms[field->index].factor;
    const int decimals = total ? field->column->is_time : answer_forms[field->index].factor == 1 ? 2 : 1;

    if (isnan(number))
        alloc_append(line, "%*s ", field->width, "-");
    else
        alloc_append(line, "%*.*f%c", field->width, decimals, number, total && total->lacks ? '*' : ' ');
}

/* In a terminal no line may wrap. `keeps_end` is for a name whose end tells most. */
static void print_line(FILE *out, const char *start, const char *name, bool keeps_end, size_t width)
{
    AUTO_FREE char *safe = output_safe(name);
    const size_t room = width > strlen(start) + strlen("...") ? width - strlen(start) : SIZE_MAX;
    const bool is_cut = keeps_end && strlen(safe) > room;
    AUTO_FREE char *line = alloc_format("%s%s%s", start, is_cut ? "..." : "",
                                        is_cut ? safe + strlen(safe) - room + strlen("...") : safe);

    output_line(out, "%.*s", width > 0 ? (int)width : (int)strlen(line), line);
}

static void print_rows(const struct ranking *ranking, size_t most, size_t width, FILE *out)
{
    static const char *const titles[] = {[ROWS_OF_PROCESSES] = " PID    command",
                                         [ROWS_OF_CGROUPS] = " cgroup",
                                         [ROWS_OF_THREADS] = " TID    thread"};
    AUTO_FREE_ITEMS struct vec fields = {0};
    AUTO_FREE char *header = choose_fields(ranking, &fields);
    unsigned int lacks = 0;
    bool has_past = false;

    print_line(out, header, titles[ranking->rows_of], false, width);
    for (size_t i = 0; i < MIN(ranking->rows.count, most); i++) {
        const struct report *row = ranking->rows.items[i];
        AUTO_FREE char *line = NULL;

        vec_for_each (const struct field, field, &fields) {
            if (field->is_metric)
                has_past |= append_metric(&line, row->metrics.items[field->index], field->width);
            else
                append_field(&line, ranking, row, field);
        }
        alloc_append(&line, " ");
        print_line(out, line, pod_names_title(row->name), ranking->rows_of == ROWS_OF_CGROUPS, width);
        lacks |= report_lacks(row);
    }
    if (has_past)
        print_line(out, "! past its threshold", "", false, width);
    if (lacks)
        print_line(out, "* too low: it was not counted for all of this interval", "", false, width);
}

void print_threads_text(const struct ranking *ranking, FILE *out)
{
    fputc('\n', out);
    print_rows(ranking, THREADS_SHOWN, 0, out);
    if (ranking->rows.count > THREADS_SHOWN)
        fprintf(out, "and %zu more threads, which --json has\n", ranking->rows.count - THREADS_SHOWN);
}

void print_ranking_text(const struct ranking *ranking, size_t width)
{
    AUTO_FREE char *date = source_date(ranking->time);

    print_line(stdout, date, "", false, width);
    print_rows(ranking, SIZE_MAX, width, stdout);
    vec_for_each (const char, problem, &ranking->problems)
        print_line(stdout, "", problem, false, width);
}
