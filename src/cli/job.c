#include <math.h>

#include "cli/answers.h"
#include "cli/bound.h"
#include "cli/events.h"
#include "cli/job_name.h"
#include "cli/metrics/plan.h"
#include "cli/print.h"
#include "cli/tally.h"
#include "cli/verbs.h"

struct job {
    struct job_name name;
    struct window window;
    struct vec metrics;
    struct query query;
    struct tally tally;
    struct plan plan;
    struct state state; /* at its last sample */
    /* Energy and memory traffic belong to the whole node. */
    struct query node_query;
    struct tally node;
};

static void open_queries(struct job *job)
{
    AUTO_FREE_ITEMS struct vec of_cgroups = {0};
    AUTO_FREE_ITEMS struct vec of_machine = {0};

    query_open(&job->query, SCOPE_CGROUP, &job->metrics);
    events_list_on("papi.cgroup", &of_cgroups);
    vec_for_each (const char, event, &of_cgroups)
        query_add(&job->query, event, false);
    query_add_times(&job->query);
    plan_keep_counted(&job->plan, &of_cgroups,
                      "pcp papi enable -M turns on what a metric needs, for the jobs that start after it");
    tally_init(&job->tally, &job->query.columns, job->window.start);

    query_open(&job->node_query, SCOPE_SYSTEM, &job->metrics);
    events_list_on("papi.system", &of_machine);
    for (const struct formula *formula = formulas; formula->name; formula++)
        vec_for_each (const char, event, &of_machine)
            if (formula->is_of_machine && strcmp(formula->above, event) == 0)
                query_add(&job->node_query, event, false);
    tally_init(&job->node, &job->node_query.columns, INFINITY);
}

static void take_node(struct job *job, const pmResult *result, bool has_run)
{
    AUTO_FREE struct sample *sample = query_sample(&job->node_query, result, 0);

    if (has_run && !job->node.has_samples)
        tally_mark(&job->node, LACKS_START);
    if (has_run)
        tally_take(&job->node, sample);
    else
        tally_skip(&job->node, sample);
}

/* A later sample still has only counts of the window if the job had ended by then. */
static bool is_in_window(const struct job *job, const struct sample *sample)
{
    return sample->time <= job->window.finish || tally_end_of(sample) <= job->window.finish;
}

/* Returns whether the job may have run since its last sample. */
static bool take_job(struct job *job, const pmResult *result, int id)
{
    AUTO_FREE struct sample *sample = query_sample(&job->query, result, id);

    if (!is_in_window(job, sample))
        return false;
    if (sample->has_state) {
        state_clear(&job->state);
        job->state = state_read(result, job->query.state, id);
    }
    return tally_take(&job->tally, sample);
}

static void read_archive(struct job *job)
{
    bool has_run = false; /* since the node's last sample */

    for (bool is_over = false; !is_over;) {
        AUTO_FREE_RESULT pmResult *result = source_fetch(&job->metrics);

        if (!result)
            break;

        const bool has_cgroups = query_is_in(&job->query, result);
        if (has_cgroups) {
            has_run = take_job(job, result, job_name_find(&job->name, &job->query, result)) || has_run;
            is_over = source_seconds(&result->timestamp) > job->window.finish;
        }
        if (query_is_in(&job->node_query, result)) {
            take_node(job, result, has_run);
            has_run = false;
        }
    }
    if (has_run)
        tally_mark(&job->node, LACKS_END);
}

static bool is_running(const struct job *job)
{
    return job->state.is_known && !job->tally.has_ended && !job->tally.is_gone;
}

static void read_agent(struct job *job)
{
    AUTO_CLEAR struct vec of_names = {0};

    vec_append(&of_names, job->query.state.code);
    vec_append(&of_names, job->query.delegated);
    vec_append(&of_names, job->query.hash);

    AUTO_FREE_RESULT pmResult *names = source_fetch(&of_names);
    const int id = job_name_find(&job->name, &job->query, names);
    if (id < 0)
        return;
    source_only_instance(query_of_targets(&job->query), id);

    AUTO_FREE_RESULT pmResult *first = source_fetch(&job->metrics);
    take_job(job, first, id);
    /* The agent keeps no past of the node's counters. */
    if (is_running(job) && job->node_query.columns.count > 0) {
        take_node(job, first, false);
        sleep(1);

        AUTO_FREE_RESULT pmResult *second = source_fetch(&job->metrics);
        take_job(job, second, id);
        take_node(job, second, true);
    }
}

static void add_notes(struct job *job)
{
    const struct tally *tally = &job->tally;
    struct report *report = &job->tally.report;
    bool has_totals = false;

    if (is_running(job))
        report_note(report, source_is_archive() ? "It was still running at the last sample."
                                                : "It is still running.");
    if (report->runs > 1)
        vec_append(&report->notes,
                   alloc_format("The figures are the sum of %u runs: a cgroup of this path was made "
                                "again, as for a job that is requeued.",
                                report->runs));
    if (tally->was_restarted)
        report_note(report,
                    "The agent's counts for it started again from 0, as after a restart of either. The "
                    "figures are the sum of the parts that were sampled.");
    else if (report_lacks(report) & LACKS_START)
        report_note(report,
                    "It had run before it was attached, or before the agent last started. The figures "
                    "cover only the time since then.");
    if (tally->is_gone && !tally->has_ended)
        report_note(report,
                    "The archive lacks its end: it was detached, or the agent or pmlogger did not run then.");
    if (isnan(report->elapsed))
        report_note(report, "The archive lacks papi.attached, so it does not say how long the job ran, nor "
                            "whether all of it was counted.");
    vec_for_each (const struct total, total, &report->totals)
        has_totals = has_totals || total_is_shown(total);
    if (state_is_trouble(job->state.code))
        report_note(report, state_words(&job->state));
    else if (!has_totals)
        report_note(report, "No event was counted for it; enable some.");
    if (!source_is_archive() && !is_running(job) && job->node_query.columns.count > 0)
        report_note(report,
                    "Only an archive has the node's energy and memory traffic for a job that has ended.");
}

static void finish(struct job *job)
{
    struct report *report = &job->tally.report;

    if (!job->tally.has_samples)
        job_name_fail(&job->name, &job->query, job->window);
    if (isnan(report->end))
        output_fail("the time of -S and -T has no two samples between which %s ran; give a longer one",
                    job->name.path);
    tally_finish(&job->tally);
    tally_finish(&job->node);
    report->name = alloc_text(job->name.path);
    report->state = job->state.is_known ? alloc_text(state_words(&job->state)) : NULL;
    report->is_window = window_is_chosen(job->window);
    report->node = &job->node.report;
    if (!source_is_archive())
        query_explain(&job->state, report, "it was not on while the job ran");
    /* An archive that has none of the times is older than they are, or has left them out. */
    if (job->query.times[TIME_OBSERVED])
        report->waiting = waiting_of_cgroup(report->times, report->elapsed);
    report->hot_target = target_words(
        &(struct target){.form = is_running(job) ? OF_CGROUP : OF_COMMAND, .cgroup = job->name.path},
        &(struct vec){0});
    answers_work_out(report);
    plan_work_out(&job->plan, report);
    add_notes(job);
    bound_work_out(report);
}

int verb_job(const struct command *command)
{
    struct job job = {.name.word = command->words.items[0], .window = command->window};

    if (!source_is_archive() && window_is_chosen(job.window))
        output_fail("the agent keeps only a job's totals, so -S and -T need an archive; give it with -a");
    plan_choose(&job.plan, command->metrics, SCOPE_CGROUP, job.window);
    open_queries(&job);
    if (query_of_targets(&job.query))
        (source_is_archive() ? read_archive : read_agent)(&job);
    finish(&job);
    (command->json ? print_report_json : print_report_text)(&job.tally.report, stdout);

    tally_clear(&job.node);
    tally_clear(&job.tally);
    query_close(&job.node_query);
    query_close(&job.query);
    state_clear(&job.state);
    plan_close(&job.plan);
    vec_clear(&job.metrics);
    free(job.name.path);
    return EXIT_SUCCESS;
}
