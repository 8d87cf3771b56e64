/* The agent keeps the events and the process for this client only, so any end of this program undoes them. */
#include <math.h>

#include "cli/answers.h"
#include "cli/child.h"
#include "cli/command_name.h"
#include "cli/events.h"
#include "cli/verbs.h"

/* The agent opens many counters between requests. */
#define OPENING_LIMIT (10 * SECOND)

struct stat_run {
    struct totals totals;
    struct vec metrics;
    struct state_metrics state;
    struct metric *times[2]; /* the machine's, running and enabled */
    struct reason left_out;  /* why the default events lack the hardware's */
};

static void enable_events(const struct command *command, struct stat_run *run)
{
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
    vec_for_each (const char, name, &names) {
        struct metric *own = source_find("papi.process.%s", name);
        struct total *total = totals_add(&run->totals, name, own ? own : source_find("papi.system.%s", name));

        if (!total->metric)
            output_fail("the agent no longer has the event %s", name);
        total->is_of_machine = !own;
        vec_append(&run->metrics, total->metric);
        if (own)
            totals_open_coverage(total, "process", &run->metrics);
    }
    run->state =
        state_open(source_need("papi.attached.process_code")->name, "papi.attached.processes", &run->metrics);
    vec_append(&run->metrics, run->times[0] = source_need("papi.event.time_running"));
    vec_append(&run->metrics, run->times[1] = source_need("papi.event.time_enabled"));
}

/* In another PID namespace the agent would count some other process. */
static int check_same_process(const struct stat_run *run, pid_t pid, struct reason *why)
{
    AUTO_FREE char *seen = NULL;
    AUTO_FREE char *escaped = command_name_of(pid);
    AUTO_FREE char *expected = alloc_format("%06d %s", pid, escaped ? escaped : "");

    if (escaped && pmNameInDom(run->state.code->desc.indom, pid, &seen) >= 0 && strcmp(seen, expected) == 0)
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
    source_only_instance(run->state.code, pid);
    return check_same_process(run, pid, why);
}

static pmResult *fetch_when_open(const struct stat_run *run, pid_t pid)
{
    for (const uint64_t end = clock_now() + OPENING_LIMIT;; usleep(10000)) {
        pmResult *result = source_fetch(&run->metrics);

        if (source_number(result, run->state.code, pid) != STATE_OPENING || clock_now() > end)
            return result;
        pmFreeResult(result);
    }
}

static void take_machine_total(const struct stat_run *run, struct total *total, const pmResult *before,
                               const pmResult *after)
{
    const int id = pmLookupInDom(run->times[0]->desc.indom, total->event);
    const long double running =
        source_number(after, run->times[0], id) - source_number(before, run->times[0], id);
    const long double enabled =
        source_number(after, run->times[1], id) - source_number(before, run->times[1], id);

    total->value = source_number(after, total->metric, 0);
    if (total->metric->desc.sem == PM_SEM_COUNTER)
        total->value -= source_number(before, total->metric, 0);
    if (total->metric->desc.sem == PM_SEM_COUNTER && total->value < 0)
        total->value = NAN;
    if (running >= 0 && enabled > 0) {
        total->running = (uint64_t)running;
        total->enabled = (uint64_t)enabled;
    }
}

static void take_totals(struct stat_run *run, pid_t pid, const pmResult *before, const pmResult *after)
{
    AUTO_CLEAR_STATE struct state state = state_read(after, run->state, pid);

    totals_take_coverage(&run->totals, after, pid);
    vec_for_each (struct total, total, &run->totals.all) {
        if (total->is_of_machine)
            take_machine_total(run, total, before, after);
        else
            total->value = source_number(after, total->metric, pid);
        if (isnan(total->value))
            total->why_none = events_why_none(total->event, &state,
                                              "it was turned off, or has no value for one process here");
    }
}

static double seconds_of(struct timeval time)
{
    return pmtimevalToReal(&time);
}

static void print_text(const struct command *command, const struct stat_run *run, const struct child *child,
                       FILE *out)
{
    AUTO_FREE char *words = text_join(&command->words, " ");

    fputc('\n', out);
    output_line(out, "Counts for '%s', and the share of time that each was measured:", words);
    fputc('\n', out);
    totals_print(&run->totals, out);
    fprintf(out, "\n%18.6f s      elapsed\n%18.6f s      user\n%18.6f s      system\n", child->elapsed,
            seconds_of(child->usage.ru_utime), seconds_of(child->usage.ru_stime));
    answers_print(&run->totals, out);
    if (*run->left_out.text)
        output_line(out, "Left out: %s", run->left_out.text);
}

static void print_json(const struct command *command, const struct stat_run *run, const struct child *child,
                       FILE *out)
{
    struct json json = {.out = out};

    json_open(&json, NULL, '{');
    json_texts(&json, "command", &command->words);
    json_number(&json, "user", seconds_of(child->usage.ru_utime));
    json_number(&json, "system", seconds_of(child->usage.ru_stime));
    totals_print_json(&run->totals, &json);
    answers_print_json(&run->totals, &json);
    json_text(&json, "left_out", *run->left_out.text ? run->left_out.text : NULL);
    json_close(&json, '}');
}

static void count(const struct command *command, struct stat_run *run, struct child *child, FILE *out)
{
    struct reason why;

    if (attach(run, child->pid, &why) < 0) {
        child_kill(child);
        output_fail("%s", why.text);
    }

    AUTO_FREE_RESULT pmResult *before = fetch_when_open(run, child->pid);
    child_run(child);
    /* If the agent has gone meanwhile, the command's status still counts. */
    if (WIFEXITED(child->status))
        output_failure_status = WEXITSTATUS(child->status);
    else
        output_failure_status = 128 + WTERMSIG(child->status);

    AUTO_FREE_RESULT pmResult *after = source_fetch(&run->metrics);
    run->totals.elapsed = child->elapsed;
    take_totals(run, child->pid, before, after);
    (command->json ? print_json : print_text)(command, run, child, out);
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
    totals_clear(&run.totals);
    vec_clear(&run.metrics);
    return child_exit_status(&child);
}
