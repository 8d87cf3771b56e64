/* Counts a command, or a target for as long as a command runs: once, again and again, or by intervals. */
#include <math.h>

#include "cli/answers.h"
#include "cli/bound.h"
#include "cli/launcher.h"
#include "cli/observer.h"
#include "cli/pod_names.h"
#include "cli/print.h"
#include "cli/proc.h"
#include "cli/repeats.h"
#include "cli/stat_counts.h"
#include "cli/stat_threads.h"

/* Between two looks at whether the target is still there. */
#define TARGET_GAP (50 * MILLISECOND)
/* Between two fetches of the threads, as the agent keeps only so many that have ended. */
#define THREADS_GAP SECOND

enum {
    REPEAT_LIMIT = 100000
};

struct stat_run {
    const struct command *command;
    struct target target;
    FILE *out;
    struct stat_counts counts;
    struct stat_threads threads;
    struct observer observer;
    struct launcher launcher;
    struct child child;
    pid_t pid; /* that is attached, or 0 */
    struct usage usage;

    /* Of the present run or interval. */
    struct tally tally;
    uint64_t began_at;
    long double idle_before;
    uint64_t first_began_at; /* of the intervals */
    bool has_left_processes;
};

void check_stat(const struct command *command)
{
    if (command->words.count == 0 && command->target.form == OF_COMMAND)
        output_fail("usage: pcp papi stat needs a command, or one of -p PID, -G CGROUP and --system");
    if (command->count && command->words.count == 0)
        output_fail("-r repeats a command; give one, such as -- sleep 1");
    if (command->count > REPEAT_LIMIT)
        output_fail("-r takes at most %d", REPEAT_LIMIT);
    if ((command->count > 0) + (command->print_interval > 0) + command->threads > 1)
        output_fail("stat takes only one of -r, -I and --threads at a time");
    if (command->threads && (command->target.form == OF_CGROUP || command->target.form == OF_MACHINE))
        output_fail("--threads needs -p PID, or a command of its own");
}

static void take_start(struct stat_run *run)
{
    const struct stat_counts *counts = &run->counts;
    AUTO_FREE_RESULT pmResult *result = source_fetch(&counts->metrics);
    AUTO_FREE struct sample *sample = query_sample(&counts->query, result, counts->id);

    /* A command's totals start from 0 even if they have no value yet, as it has not run. */
    vec_for_each (const struct column, column, &counts->query.columns) {
        struct event_sample *event = &sample->events[column_index];

        if (run->target.form == OF_COMMAND && !run->launcher.pid && !column->is_of_machine &&
            isnan(event->total))
            event->total = event->enabled = event->running = 0;
    }
    tally_init(&run->tally, &counts->query.columns, INFINITY);
    tally_skip(&run->tally, sample);
    run->idle_before = result_number(result, counts->idle, 0);
    run->began_at = clock_now();
    if (run->command->threads)
        stat_threads_take(&run->threads, result);
}

static void work_out_waiting(struct stat_run *run, struct report *report)
{
    if (run->target.form == OF_CGROUP) {
        report->waiting = waiting_of_cgroup(report->times, report->elapsed);
    } else if (run->target.form != OF_MACHINE) {
        report->waiting = observer_take(&run->observer);
        if (run->target.form == OF_PROCESS && !report->waiting.why_none && target_is_gone(&run->target))
            report->elapsed = fmin(report->elapsed, report->waiting.elapsed + (double)OBSERVER_GAP / SECOND);
        if (run->target.form == OF_COMMAND)
            waiting_shorten(&report->waiting, report->elapsed);
        answers_work_out(report);
        waiting_complete(&report->waiting, report->answers[ANSWER_CPUS] * report->elapsed);
    }
}

/* Ends the run or the interval, which leaves its report in the tally. */
static void take_end(struct stat_run *run)
{
    const struct stat_counts *counts = &run->counts;
    const uint64_t ended_at = clock_now();
    AUTO_FREE_RESULT pmResult *result = source_fetch(&counts->metrics);
    /* A command has stopped counting, and a target goes on until the agent reads it. */
    const uint64_t counted_until =
        run->target.form == OF_COMMAND && !run->command->print_interval ? ended_at : clock_now();
    AUTO_FREE struct sample *sample = query_sample(&counts->query, result, counts->id);
    AUTO_CLEAR_STATE struct state state = state_read(result, counts->query.state, counts->id);
    const long double idle = result_number(result, counts->idle, 0);
    struct report *report = &run->tally.report;

    tally_take(&run->tally, sample);
    tally_finish(&run->tally);
    query_explain(
        &state, report,
        source_is_user() && !sample->is_there
            ? "it is no longer only your work: a program in it has gained rights, or it was detached"
            : "it was turned off, or has no value for this target here");
    if (run->target.form != OF_CGROUP || isnan(report->elapsed))
        report->elapsed = (double)(counted_until - run->began_at) / SECOND;
    report->idle = counts->idle ? (double)(idle - run->idle_before) / SECOND : 0;
    report->usage = &run->usage;
    report->end = sample->time;
    run->began_at = counted_until;
    run->idle_before = idle;
    work_out_waiting(run, report);
    answers_work_out(report);
    plan_work_out(&run->counts.plan, report);
    if (run->command->threads)
        stat_threads_take(&run->threads, result);
}

static void describe(const struct stat_run *run, struct report *report)
{
    const struct target *target = &run->target;

    report->usage = &run->usage;
    report->hot_target = target_words(target, &run->command->words);
    if (report->answers[ANSWER_WAITING_CPU] >= WAITS_FOR_OTHERS)
        neighbours_list(&run->observer.neighbours, target->cgroup ? target->cgroup : run->observer.cgroup,
                        &report->neighbours);
    vec_for_each (const struct neighbour, neighbour, &report->neighbours)
        pod_names_read(target->root, neighbour->cgroup);
    bound_work_out(report);
    if (target_is_gone(target))
        report_note(report, target->form == OF_PROCESS
                                ? "The process has exited, and the figures end there."
                                : "The cgroup was removed, and the figures end there.");
}

static void print_interval(struct stat_run *run)
{
    const bool is_first = run->began_at == run->first_began_at;
    struct report *report = &run->tally.report;

    take_end(run);
    describe(run, report);
    (run->command->json ? print_interval_json : print_interval_text)(
        report, (double)(run->began_at - run->first_began_at) / SECOND, is_first, run->out);
    if (fflush(run->out) != 0 && errno == EPIPE)
        exit(EXIT_SUCCESS);
    tally_restart(&run->tally);
}

static void fetch_threads(struct stat_run *run)
{
    AUTO_FREE_RESULT pmResult *result = source_fetch(&run->counts.metrics);

    stat_threads_take(&run->threads, result);
}

/* A command may outlast its target by more than the two minutes for which the agent keeps the counts. */
static void wait_for_end(struct stat_run *run)
{
    const struct command *command = run->command;
    const uint64_t gap = command->threads ? THREADS_GAP : (uint64_t)(command->print_interval * SECOND);
    const bool can_go = run->target.form == OF_PROCESS || run->target.form == OF_CGROUP;

    if (child_wait(&run->child, run->began_at + OBSERVER_GAP / 4))
        return;
    observer_go_on(&run->observer);
    for (uint64_t due = gap ? run->began_at + gap : NEVER;;) {
        const uint64_t look_at = can_go ? clock_now() + TARGET_GAP : NEVER;

        if (child_wait(&run->child, MIN(due, look_at)) || target_is_gone(&run->target))
            return;
        if (!gap || clock_now() < due)
            continue;
        (command->threads ? fetch_threads : print_interval)(run);
        due += ((clock_now() - due) / gap + 1) * gap;
    }
}

static void attach(struct stat_run *run)
{
    struct reason why;

    run->pid = run->target.form != OF_COMMAND ? run->target.pid
               : run->launcher.pid            ? run->launcher.pid
                                              : run->child.pid;
    run->threads = (struct stat_threads){.query = &run->counts.of_threads, .pid = run->pid};
    if (stat_counts_attach(&run->counts, run->pid, &why) < 0) {
        child_kill(&run->child);
        output_fail("%s", why.text);
    }
}

/* Returns false if the command could not be run. */
static bool count_once(struct stat_run *run, bool is_first)
{
    const struct vec *words = &run->command->words;

    /* The agent takes a run for the launcher's descendant only if it sees it start. */
    if (is_first && run->launcher.pid)
        attach(run);
    if (run->launcher.pid ? !launcher_start_child(&run->launcher, &run->child)
                          : words->count > 0 && !child_start(&run->child, words))
        return false;
    if (is_first && !run->launcher.pid)
        attach(run);
    take_start(run);
    observer_start(&run->observer, run->target.form == OF_COMMAND ? run->child.pid : run->pid);
    if (run->target.form == OF_COMMAND)
        run->began_at = clock_now();
    run->first_began_at = run->began_at;
    child_release(&run->child);
    wait_for_end(run);
    child_keep_status(&run->child);
    (run->command->print_interval ? print_interval : take_end)(run);
    run->has_left_processes = observer_stop(&run->observer) || run->has_left_processes;
    if (run->child.pid)
        child_wait(&run->child, NEVER);
    child_reap(&run->child);
    return true;
}

static void add_usage(struct stat_run *run, unsigned int runs)
{
    struct usage *usage = &run->usage;

    if (run->target.form != OF_COMMAND)
        return;
    usage->user =
        (runs > 1 ? usage->user * (runs - 1) : 0) / runs + pmtimevalToReal(&run->child.usage.ru_utime) / runs;
    usage->system = (runs > 1 ? usage->system * (runs - 1) : 0) / runs +
                    pmtimevalToReal(&run->child.usage.ru_stime) / runs;
}

static void print(struct stat_run *run, struct report *report)
{
    describe(run, report);
    if (run->command->threads) {
        stat_threads_finish(&run->threads, report);
        vec_for_each (struct report, row, &run->threads.ranking.rows)
            plan_work_out(&run->counts.plan, row);
        run->usage.threads = &run->threads.ranking;
    }
    (run->command->json ? print_report_json : print_report_text)(report, run->out);
}

/* A signal ends the repeats. The run that it has cut short is left out, unless it is the only one. */
static void count_repeats(struct stat_run *run)
{
    struct repeats repeats;
    struct report *mean = &repeats.report;
    unsigned int failures = 0;
    int failed_status = 0;

    repeats_init(&repeats, &run->counts.query.columns);
    for (bool goes_on = true;
         goes_on && mean->repeats < run->command->count && count_once(run, mean->repeats == 0);) {
        goes_on =
            !run->child.is_interrupted && !WIFSIGNALED(run->child.status) && !target_is_gone(&run->target);
        if (goes_on || mean->repeats == 0) {
            repeats_add(&repeats, &run->tally.report);
            add_usage(run, mean->repeats);
            failures += run->child.status != 0;
            failed_status = run->child.status ? run->child.status : failed_status;
        }
        tally_clear(&run->tally);
    }
    if (failures > 0)
        vec_append(&mean->notes, alloc_format("The command failed in %u of the runs.", failures));
    if (mean->repeats < run->command->count)
        vec_append(&mean->notes,
                   alloc_format("Only %u of the %u runs were made.", mean->repeats, run->command->count));
    if (run->has_left_processes && run->launcher.pid)
        report_note(mean, "The command left processes running, and those count for the later runs too.");
    if (mean->repeats > 0)
        print(run, mean);
    run->child.status = run->child.status ? run->child.status : failed_status;
    repeats_clear(&repeats);
}

static void count(struct stat_run *run)
{
    if (run->command->count) {
        count_repeats(run);
    } else if (count_once(run, true)) {
        add_usage(run, 1);
        if (!run->command->print_interval)
            print(run, &run->tally.report);
        tally_clear(&run->tally);
    }
}

int verb_stat(const struct command *command)
{
    struct stat_run run = {.command = command, .target = command->target};

    target_find(&run.target);
    stat_counts_enable(&run.counts, command, &run.target);
    run.out = command->output_path ? fopen(command->output_path, "we") : stderr;
    if (!run.out)
        output_fail("%s cannot be written (%s)", command->output_path, strerror(errno));

    AUTO_FREE char *process =
        run.target.form == OF_PROCESS ? proc_command(proc_number_of(run.target.pid)) : NULL;
    AUTO_FREE char *cpu = proc_cpu_model();
    run.observer = (struct observer){.target = &run.target,
                                     .names_neighbours = !command->print_interval && !source_is_confined()};
    run.usage = (struct usage){.words = &command->words,
                               .pid = run.target.pid,
                               .process = process,
                               .cgroup = run.target.cgroup,
                               .is_of_machine = run.target.form == OF_MACHINE,
                               .cpu = cpu,
                               .user = NAN,
                               .system = NAN,
                               .deeper = &run.counts.deeper,
                               .left_out = *run.counts.left_out.text ? run.counts.left_out.text : NULL};
    if (command->print_interval && !command->json)
        plan_print_refusals(&run.counts.plan);
    child_block_signals();
    if (command->count && run.target.form == OF_COMMAND)
        launcher_start(&run.launcher, &command->words);
    count(&run);
    if (run.out != stderr && fclose(run.out) != 0)
        output_line(stderr, "pcp papi: %s cannot be written (%s)", command->output_path, strerror(errno));

    launcher_stop(&run.launcher);
    observer_clear(&run.observer);
    stat_threads_clear(&run.threads);
    stat_counts_close(&run.counts);
    target_close(&run.target);
    return child_exit_status(&run.child);
}
