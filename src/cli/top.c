#include "cli/top.h"

#include <math.h>
#include <sys/ioctl.h>

#include "cli/answers.h"
#include "cli/print.h"

enum {
    ROWS_IN_PIPE = 20,
    /* The date, the header, the rest, the mark, two problems and the cursor. */
    OTHER_LINES = 7,
};

/* pmlogger's samples come a little early or late. */
#define NEARLY 0.95

struct row {
    int id; /* first, for tree_by_number() */
    char *name;
    struct tally tally;
};

/* From one table to the next. */
struct interval {
    struct vec rows; /* as the last sample had them */
    double start;    /* or NAN before the first sample */
    double end;
    bool has_values;
    bool was_restarted;             /* all processes have started again from 0 */
    long double idle[2], missed[2]; /* at the start and at the end */
    char *trouble;                  /* of the last sample, or NULL */
};

static void free_row(struct row *row)
{
    tally_clear(&row->tally);
    free(row->name);
    free(row);
}

static void clear_interval(struct interval *interval)
{
    vec_for_each (struct row, row, &interval->rows)
        free_row(row);
    vec_clear(&interval->rows);
    free(interval->trouble);
    *interval = (struct interval){.start = NAN};
}

static struct row *new_row(const struct top *top, const struct interval *interval, int id)
{
    struct row *row = ALLOC(struct row, .id = id);

    tally_init(&row->tally, &top->query.columns, isnan(interval->start) ? INFINITY : interval->start);
    row->tally.is_watched = !isnan(interval->start);
    return row;
}

/* The agent is asked for thousands of sentences only when one is needed. */
static char *describe_trouble(const struct top *top, const pmResult *result, const struct instance *instance)
{
    AUTO_CLEAR_STATE struct state state = state_read(result, top->query.state, instance->id);
    AUTO_FREE_RESULT pmResult *texts =
        state.text || source_is_archive() ? NULL : source_fetch(&VEC_OF(top->query.state.text));

    if (texts)
        state.text = source_text(texts, top->query.state.text, instance->id);
    return alloc_format("%s has no value: %s", instance->name, state_words(&state));
}

/* Another cgroup can have the same id, and another process the same PID. */
static bool is_same_target(const struct top *top, const struct row *row, const struct sample *sample,
                           const char *name)
{
    const bool has_same_name = strcmp(row->name, name) == 0;

    if (top->command->cgroups)
        return has_same_name;
    if (!isnan(sample->serial))
        return sample->serial == row->tally.last->serial;
    /* In an older archive, only the end of the first one tells. */
    return !row->tally.has_ended || (sample->has_ended && has_same_name);
}

static void take_targets(const struct top *top, struct interval *interval, const pmResult *result)
{
    AUTO_FREE_ITEMS struct vec instances = {0};
    AUTO_CLEAR struct vec earlier = interval->rows;
    void *by_id = NULL;
    size_t kept = 0;

    interval->rows = (struct vec){0};
    vec_for_each (struct row, row, &earlier)
        tree_add(&by_id, row, tree_by_number);
    source_instances(query_of_targets(&top->query), &instances);
    vec_for_each (const struct instance, instance, &instances) {
        AUTO_FREE struct sample *sample = query_sample(&top->query, result, instance->id);
        const bool has_name = query_has_name(&top->query, result, instance);
        const char *name = has_name ? instance->name : "(a cgroup whose name the archive lacks)";
        struct row *row = tree_find(&by_id, instance, tree_by_number);

        if (!sample->is_there)
            continue;
        if (row && is_same_target(top, row, sample, name)) {
            tdelete(row, &by_id, tree_by_number);
            kept++;
        } else {
            row = new_row(top, interval, instance->id);
        }
        free(row->name);
        row->name = alloc_text(name);
        tally_take(&row->tally, sample);
        vec_append(&interval->rows, row);
        interval->has_values = interval->has_values || !isnan(sample->events[0].total);
        if (!interval->trouble && isnan(sample->events[0].total) && sample->has_state && !sample->has_ended)
            interval->trouble = describe_trouble(top, result, instance);
    }
    interval->was_restarted =
        interval->was_restarted || (!top->command->cgroups && !isnan(interval->start) && kept == 0);
    vec_for_each (struct row, row, &earlier)
        if (tree_find(&by_id, row, tree_by_number)) {
            tdelete(row, &by_id, tree_by_number);
            free_row(row);
        }
}

static void take(struct top *top, struct interval *interval, const pmResult *result)
{
    AUTO_FREE struct sample *machine = query_sample(&top->machine_query, result, 0);

    free(interval->trouble);
    interval->trouble = NULL;
    take_targets(top, interval, result);
    if (isnan(interval->start))
        tally_skip(&top->machine, machine);
    else
        tally_take(&top->machine, machine);
    interval->end = machine->time;
    interval->idle[1] = source_number(result, top->idle, 0);
    interval->missed[1] = source_number(result, top->query.missed, 0);
}

static void begin_next(struct top *top, struct interval *interval)
{
    vec_for_each (struct row, row, &interval->rows)
        tally_restart(&row->tally);
    tally_restart(&top->machine);
    interval->start = interval->end;
    interval->was_restarted = interval->has_values = false;
    interval->idle[0] = interval->idle[1];
    interval->missed[0] = interval->missed[1];
}

static long double first_value(const struct report *report)
{
    return ((const struct total *)report->totals.items[0])->value;
}

static int compare_rows(const void *a, const void *b)
{
    const struct report *left = *(const struct report *const *)a;
    const struct report *right = *(const struct report *const *)b;

    if (first_value(left) != first_value(right))
        return first_value(left) < first_value(right) ? 1 : -1;
    return strcmp(left->name, right->name);
}

static void rank(const struct interval *interval, struct ranking *ranking, size_t most)
{
    vec_for_each (struct row, row, &interval->rows) {
        struct report *report = &row->tally.report;

        if (!(first_value(report) > 0))
            continue;
        tally_finish(&row->tally);
        if (interval->was_restarted)
            tally_mark(&row->tally, LACKS_STRETCH);
        report->name = alloc_text(row->name);
        report->id = row->id;
        report->elapsed = ranking->seconds;
        vec_append(&ranking->rows, report);
    }
    vec_sort(&ranking->rows, compare_rows);
    ranking->rows.count = MIN(ranking->rows.count, most);
}

static void add_rest(struct top *top, const struct interval *interval, struct ranking *ranking,
                     struct report *rest)
{
    const bool has_machine = top->machine_query.columns.count == top->query.columns.count;

    tally_finish(&top->machine);
    if (has_machine)
        top_work_out_rest(rest, &top->machine.report, &ranking->rows, interval->idle[1] - interval->idle[0]);
    if (first_value(rest) > 0) {
        vec_append(&ranking->rows, rest);
        vec_sort(&ranking->rows, compare_rows);
    } else if (isnan(first_value(rest)) && !interval->trouble) {
        vec_append(&ranking->problems,
                   alloc_text("What is not listed may be busier; its count is not known."));
    }
}

static void add_problems(const struct top *top, const struct interval *interval, struct ranking *ranking)
{
    const long double missed = interval->missed[1] - interval->missed[0];

    if (interval->rows.count == 0)
        vec_append(&ranking->problems,
                   alloc_format("no %s attached", top->command->cgroups ? "cgroup is" : "processes are"));
    else if (interval->trouble)
        vec_append(&ranking->problems, alloc_text(interval->trouble));
    if (missed > 0 && !top->command->cgroups)
        vec_append(
            &ranking->problems,
            alloc_format("The agent has missed %.0Lf processes or cgroups, as when a PID is used again.",
                         missed));
}

static void show(struct top *top, const struct interval *interval)
{
    const struct command *command = top->command;
    const bool redraws = !command->json && !source_is_archive() && isatty(STDOUT_FILENO);
    struct ranking ranking = {.columns = &top->query.columns,
                              .has_cgroups = command->cgroups,
                              .time = interval->end,
                              .seconds = interval->end - interval->start,
                              .why_no_ipc = *top->no_ipc.text ? top->no_ipc.text : NULL};
    struct winsize window = {0};
    struct report rest;

    if (redraws) {
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
        fputs("\033[H\033[J", stdout);
    }

    const size_t room = window.ws_row > 0 ? (size_t)MAX(window.ws_row - OTHER_LINES, 1) : ROWS_IN_PIPE;
    rank(interval, &ranking, command->rows ? command->rows : room);
    add_problems(top, interval, &ranking);
    report_init(&rest, &top->query.columns);
    if (command->cgroups)
        add_rest(top, interval, &ranking, &rest);
    vec_for_each (struct report, row, &ranking.rows)
        answers_work_out(row);
    if (command->json)
        print_ranking_json(&ranking);
    else
        print_ranking_text(&ranking, window.ws_col);
    if (!redraws && !command->json)
        putchar('\n');
    output_flush();
    report_clear(&rest);
    vec_free_items(&ranking.problems);
    vec_clear(&ranking.rows);
}

/* Returns false at the end of the window. */
static bool take_next(struct top *top, struct interval *interval)
{
    const struct command *command = top->command;
    const double pause = command->interval > 0 ? command->interval : 1;

    if (!source_is_archive() && !isnan(interval->start)) {
        if ((double)(clock_now() + clock_epoch_offset()) / SECOND + pause > command->window.finish)
            return false;
        nanosleep(&(struct timespec){(time_t)pause, (long)(fmod(pause, 1) * SECOND)}, NULL);
    }

    AUTO_FREE_RESULT pmResult *result = source_fetch(&top->metrics);
    if (!result || (source_is_archive() && source_seconds(&result->timestamp) > command->window.finish))
        return false;
    /* A gap in the archives is a result with no metrics. */
    if (result->numpmid == 0)
        clear_interval(interval);
    else if (!source_is_archive() || query_is_in(&top->query, result))
        take(top, interval, result);
    return true;
}

static uint32_t show_all(struct top *top)
{
    const struct command *command = top->command;
    struct interval interval = {.start = NAN};
    uint32_t shown = 0;

    while ((command->samples == 0 || shown < command->samples) && take_next(top, &interval)) {
        const bool is_first = isnan(interval.start);

        if (interval.end == 0 ||
            (!is_first && source_is_archive() && interval.end - interval.start <= NEARLY * command->interval))
            continue;
        if (!is_first && (interval.has_values || !source_is_archive())) {
            show(top, &interval);
            /* Once, and beside the tables. */
            if (shown++ == 0 && *top->no_ipc.text && !command->json)
                output_line(stderr, "pcp papi: no IPC: %s", top->no_ipc.text);
        }
        begin_next(top, &interval);
    }
    clear_interval(&interval);
    return shown;
}

int verb_top(const struct command *command)
{
    struct top top = {.command = command};

    /* One write for each table, so that a terminal does not flicker. */
    setvbuf(stdout, NULL, _IOFBF, 1 << 16);
    top_choose_metrics(&top);
    tally_init(&top.machine, &top.machine_query.columns, INFINITY);
    if (show_all(&top) == 0)
        output_fail("%s has no two samples of %s%s",
                    window_is_chosen(command->window) ? "the time of -S and -T" : "the archive",
                    scope_prefix(top.query.scope),
                    ((const struct column *)top.query.columns.items[0])->event);
    tally_clear(&top.machine);
    query_close(&top.machine_query);
    query_close(&top.query);
    vec_clear(&top.metrics);
    return EXIT_SUCCESS;
}
