/* A ranking as text. */
#include <math.h>

#include "cli/answers.h"
#include "cli/events.h"
#include "cli/output.h"
#include "cli/print.h"

enum {
    RATE_WIDTH = 14,
    IPC_WIDTH = 5,
};

/* One column of the table: a rate, or else an answer. */
struct field {
    const struct column *column;
    size_t index; /* of the total or the answer */
    int width;
};

static bool has_column(const struct ranking *ranking, const char *event, bool or_hidden)
{
    vec_for_each (const struct column, column, ranking->columns)
        if (events_are_one(event, column->event) && (or_hidden || !column->is_hidden))
            return true;
    return false;
}

static bool shows_answer(const struct ranking *ranking, enum answer answer)
{
    const struct formula *formula = formula_named(answer_forms[answer].name);

    return answer_forms[answer].heading && has_column(ranking, formula->above, false) &&
           has_column(ranking, formula->below, true);
}

/* The portable counters are there for their shares and ratios. The first column sorts, and so it stays. */
static bool shows_rate(const struct ranking *ranking, const struct column *column)
{
    for (enum answer answer = 0; answer < ANSWER_COUNT && column != ranking->columns->items[0]; answer++)
        if (shows_answer(ranking, answer) &&
            strcmp(formula_named(answer_forms[answer].name)->above, column->event) == 0)
            return false;
    return !column->is_hidden;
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

        alloc_append(&heading, column->is_time ? " %%" : "/s");
        if (shows_rate(ranking, column))
            add_field(fields, &header, (struct field){column, column_index, RATE_WIDTH}, heading);
    }
    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++)
        if (shows_answer(ranking, answer))
            add_field(fields, &header, (struct field){NULL, answer, 0}, answer_forms[answer].heading);
    add_field(fields, &header, (struct field){NULL, ANSWER_IPC, IPC_WIDTH}, "IPC");
    return header;
}

static void append_field(char **line, const struct ranking *ranking, const struct report *row,
                         const struct field *field)
{
    const struct total *total = field->column ? row->totals.items[field->index] : NULL;
    const double number = total ? ranking_rate(ranking, total) * (field->column->is_time ? 100.0 / SECOND : 1)
                                : row->answers[field->index] * answer_forms[field->index].factor;
    const int decimals = total ? field->column->is_time : answer_forms[field->index].factor == 1 ? 2 : 1;

    if (isnan(number))
        alloc_append(line, "%*s ", field->width, "-");
    else
        alloc_append(line, "%*.*f%c", field->width, decimals, number, total && total->lacks ? '*' : ' ');
}

/* In a terminal no line may wrap. `keeps_end` is for a name whose end tells most. */
static void print_line(const char *start, const char *name, bool keeps_end, size_t width)
{
    AUTO_FREE char *safe = output_safe(name);
    const size_t room = width > strlen(start) + strlen("...") ? width - strlen(start) : SIZE_MAX;
    const bool is_cut = keeps_end && strlen(safe) > room;
    AUTO_FREE char *line = alloc_format("%s%s%s", start, is_cut ? "..." : "",
                                        is_cut ? safe + strlen(safe) - room + strlen("...") : safe);

    output_line(stdout, "%.*s", width > 0 ? (int)width : (int)strlen(line), line);
}

void print_ranking_text(const struct ranking *ranking, size_t width)
{
    AUTO_FREE_ITEMS struct vec fields = {0};
    AUTO_FREE char *header = choose_fields(ranking, &fields);
    AUTO_FREE char *date = source_date(ranking->time);
    unsigned int lacks = 0;

    print_line(date, "", false, width);
    print_line(header, ranking->has_cgroups ? " cgroup" : " PID    command", false, width);
    vec_for_each (const struct report, row, &ranking->rows) {
        AUTO_FREE char *line = NULL;

        vec_for_each (const struct field, field, &fields)
            append_field(&line, ranking, row, field);
        alloc_append(&line, " ");
        print_line(line, row->name, ranking->has_cgroups, width);
        lacks |= report_lacks(row);
    }
    if (lacks)
        print_line("* too low: it was not counted for all of this interval", "", false, width);
    vec_for_each (const char, problem, &ranking->problems)
        print_line("", problem, false, width);
}
