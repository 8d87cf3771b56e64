#include <math.h>
#include <sys/ioctl.h>

#include "cli/answers.h"
#include "cli/print.h"
#include "cli/top_interval.h"
#include "util/pid_namespace.h"

enum {
    ROWS_IN_PIPE = 20,
    /* The date, the header, the rest, the mark, two problems and the cursor; -M has a second mark. */
    OTHER_LINES = 7,
};

/* pmlogger's samples come a little early or late. */
#define NEARLY 0.95

static long double first_value(const struct report *report)
{
    return ((const struct total *)report->totals.items[0])->value;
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
    vec_sort(&ranking->rows, report_compare_rows);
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
        vec_sort(&ranking->rows, report_compare_rows);
    } else if (isnan(first_value(rest)) && !interval->trouble) {
        vec_append(&ranking->problems,
                   alloc_text("What is not listed may be busier; its count is not known."));
    }
}

static void add_problems(const struct top *top, const struct interval *interval, struct ranking *ranking)
{
    const long double missed = interval->missed[1] - interval->missed[0];

    if (interval->rows.count == 0 && source_is_confined())
        vec_append(&ranking->problems, alloc_format("no %s of yours is being counted",
                                                    top->command->cgroups ? "job" : "process"));
    else if (interval->rows.count == 0)
        vec_append(&ranking->problems,
                   alloc_format("no %s attached", top->command->cgroups   ? "cgroup is"
                                                  : top->command->threads ? "threads of it are"
                                                                          : "processes are"));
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
                              .rows_of = command->cgroups   ? ROWS_OF_CGROUPS
                                         : command->threads ? ROWS_OF_THREADS
                                                            : ROWS_OF_PROCESSES,
                              .time = interval->end,
                              .seconds = interval->end - interval->start,
                              .why_no_ipc = *top->no_ipc.text ? top->no_ipc.text : NULL};
    struct winsize window = {0};
    struct report rest;

    if (redraws) {
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
        fputs("\033[H\033[J", stdout);
    }

    const size_t room = window.ws_row > 0
                            ? (size_t)MAX(window.ws_row - OTHER_LINES - (command->metrics != NULL), 1)
                            : ROWS_IN_PIPE;
    rank(interval, &ranking, command->count ? command->count : room);
    add_problems(top, interval, &ranking);
    report_init(&rest, &top->query.columns);
    if (command->cgroups && !source_is_confined())
        add_rest(top, interval, &ranking, &rest);
    vec_for_each (struct report, row, &ranking.rows) {
        answers_work_out(row);
        plan_work_out(&top->plan, row);
    }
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
    if (source_follows_break())
        interval_clear(interval);
    if (!source_is_archive() || query_is_in(&top->query, result))
        interval_take(top, interval, result);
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
        interval_begin_next(top, &interval);
        if (shown > 0 && !source_is_archive() && target_is_gone(&top->target))
            break;
    }
    interval_clear(&interval);
    return shown;
}

void check_top(const struct command *command)
{
    if (command->threads != (command->target.form == OF_PROCESS) || (command->threads && command->cgroups))
        output_fail("top takes either --cgroups, or --threads with -p PID");
}

/* The tables have no place for a host's name. */
static void check_one_host(void)
{
    const struct history *first = NULL;

    vec_for_each (const struct history, history, source_histories()) {
        if (first && history->archives.count > 0)
            output_fail("top reads one host's archives, and these are of %s, %s and maybe more", first->name,
                        history->name);
        first = history->archives.count > 0 ? history : first;
    }
}

/* Returns whether an archive could not be read to its end. */
static bool print_damages(void)
{
    bool has_any = false;

    vec_for_each (const struct history, history, source_histories()) {
        vec_for_each (const char, damage, &history->damages)
            output_line(stderr, "pcp papi: %s", damage);
        vec_for_each (const struct archive, archive, &history->archives)
            has_any = has_any || archive->is_damaged;
    }
    return has_any;
}

int verb_top(const struct command *command)
{
    struct top top = {.command = command, .target = command->target};

    check_one_host();
    if (!source_is_archive() && command->threads)
        source_need_this_machine();
    if (!source_is_archive())
        target_find(&top.target);

    /* One write for each table, so that a terminal does not flicker. */
    setvbuf(stdout, NULL, _IOFBF, 1 << 16);
    top_choose_metrics(&top);
    if (!command->json)
        plan_print_refusals(&top.plan);
    if (!source_is_archive() && source_is_local() && !command->cgroups && !command->threads &&
        !command->json && !pid_namespace_is_first())
        output_line(stderr, "pcp papi: processes outside this PID namespace are not listed; use --cgroups, "
                            "or in a pod hostPID");
    tally_init(&top.machine, &top.machine_query.columns, INFINITY);

    const uint32_t shown = show_all(&top);
    const bool is_cut_short = print_damages();
    if (shown == 0)
        output_fail("%s has no two samples of %s%s",
                    window_is_chosen(command->window) ? "the time of -S and -T" : "the archive",
                    scope_prefix(top.query.scope),
                    ((const struct column *)top.query.columns.items[0])->event);
    if (!source_is_archive())
        target_close(&top.target);
    tally_clear(&top.machine);
    query_close(&top.machine_query);
    query_close(&top.query);
    vec_clear(&top.metrics);
    plan_close(&top.plan);
    return is_cut_short ? EXIT_FAILURE : EXIT_SUCCESS;
}
