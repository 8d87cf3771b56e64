/* The agent keeps the events and the process for this client only, so any end of this program undoes them. */
#include <math.h>

#include "cli/answers.h"
#include "cli/child.h"
#include "cli/command_name.h"
#include "cli/events.h"
#include "cli/print.h"
#include "cli/query.h"
#include "cli/tally.h"
#include "cli/verbs.h"

/* The agent opens many counters between requests. */
#define OPENING_LIMIT (10 * SECOND)

struct stat_run {
    struct query query;
    struct vec metrics;
    struct reason left_out; /* why the default events lack the hardware's */
};

static void enable_events(const struct command *command, struct stat_run *run)
{
    const char *clock = formula_named(answer_forms[ANSWER_CPUS].name)->above;
    AUTO_FREE_ITEMS struct vec names = {0};
    struct reason why;

    source_store("papi.client.enable", command->events ? command->events : "task-clock os");
    source_need_this_machine();
    if (!command->events && events_try_enable("ipc", &run->left_out) == 0) {
        events_try_enable("branch", &why);
        events_try_enable("topdown", &run->left_out);
    }
    events_list_own(&names);
    if (names.count == 0)
        output_fail("-e names no event");
    query_open(&run->query, SCOPE_PROCESS, &run->metrics);
    vec_for_each (const char, name, &names)
        if (!query_add(&run->query, name, true))
            output_fail("the agent no longer has the event %s", name);
    /* Whether the command mostly waits must not depend on the list. */
    if (!query_find(&run->query, clock) && events_try_enable(clock, &why) == 0)
        query_add(&run->query, clock, false)->is_hidden = true;
}

/* In another PID namespace the agent would count some other process. */
static int check_same_process(const struct stat_run *run, pid_t pid, struct reason *why)
{
    AUTO_FREE char *seen = NULL;
    AUTO_FREE char *escaped = command_name_of(pid);
    AUTO_FREE char *expected = alloc_format("%06d %s", pid, escaped ? escaped : "");

    if (escaped && pmNameInDom(run->query.state.code->desc.indom, pid, &seen) >= 0 &&
        strcmp(seen, expected) == 0)
        return 0;
    return reason_set(why, -ESRCH,
                      "the agent does not see this program's PIDs; run it in the agent's PID namespace");
}

static int attach(const struct stat_run *run, pid_t pid, struct reason *why)
{
    AUTO_FREE char *word = alloc_format("%d", pid);
    const int error = source_try_store("papi.client.attach", word, why);

    if (error < 0 && error != -ESRCH)
        return error;
    source_only_instance(run->query.state.code, pid);
    return check_same_process(run, pid, why);
}

static pmResult *fetch_when_open(const struct stat_run *run, pid_t pid)
{
    for (const uint64_t end = clock_now() + OPENING_LIMIT;; usleep(10000)) {
        pmResult *result = source_fetch(&run->metrics);

        if (source_number(result, run->query.state.code, pid) != STATE_OPENING || clock_now() > end)
            return result;
        pmFreeResult(result);
    }
}

/* The process's totals start from 0 even if they have no value yet, as the command has not run. */
static void take_start(struct tally *tally, const struct stat_run *run, pid_t pid)
{
    AUTO_FREE_RESULT pmResult *result = fetch_when_open(run, pid);
    AUTO_FREE struct sample *sample = query_sample(&run->query, result, pid);

    vec_for_each (const struct column, column, &run->query.columns) {
        struct event_sample *event = &sample->events[column_index];

        if (!column->is_of_machine && isnan(event->total))
            event->total = event->enabled = event->running = 0;
    }
    tally_skip(tally, sample);
}

static void take_end(struct tally *tally, const struct stat_run *run, pid_t pid)
{
    AUTO_FREE_RESULT pmResult *result = source_fetch(&run->metrics);
    AUTO_FREE struct sample *sample = query_sample(&run->query, result, pid);
    AUTO_CLEAR_STATE struct state state = state_read(result, run->query.state, pid);

    tally_take(tally, sample);
    tally_finish(tally);
    query_explain(&state, &tally->report, "it was turned off, or has no value for one process here");
}

static void count(const struct command *command, struct stat_run *run, struct child *child, FILE *out)
{
    struct reason why;
    struct tally tally;

    if (attach(run, child->pid, &why) < 0) {
        child_kill(child);
        output_fail("%s", why.text);
    }
    tally_init(&tally, &run->query.columns, INFINITY);
    take_start(&tally, run, child->pid);
    child_run(child);
    /* If the agent has gone meanwhile, the command's status still counts. */
    if (WIFEXITED(child->status))
        output_failure_status = WEXITSTATUS(child->status);
    else
        output_failure_status = 128 + WTERMSIG(child->status);
    take_end(&tally, run, child->pid);

    const struct usage usage = {&command->words, pmtimevalToReal(&child->usage.ru_utime),
                                pmtimevalToReal(&child->usage.ru_stime),
                                *run->left_out.text ? run->left_out.text : NULL};
    tally.report.usage = &usage;
    tally.report.elapsed = child->elapsed;
    answers_work_out(&tally.report);
    (command->json ? print_report_json : print_report_text)(&tally.report, out);
    tally_clear(&tally);
}

int verb_stat(const struct command *command)
{
    struct stat_run run = {0};
    struct child child;

    enable_events(command, &run);

    FILE *out = command->output_path ? fopen(command->output_path, "we") : stderr;
    if (!out)
        output_fail("%s cannot be written (%s)", command->output_path, strerror(errno));
    if (child_start(&child, &command->words))
        count(command, &run, &child, out);
    if (out != stderr && fclose(out) != 0)
        output_line(stderr, "pcp papi: %s cannot be written (%s)", command->output_path, strerror(errno));
    query_close(&run.query);
    vec_clear(&run.metrics);
    return child_exit_status(&child);
}
