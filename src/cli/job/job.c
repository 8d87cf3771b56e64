/* The verb job: one job's report, from all of its nodes. */
#include "cli/answers.h"
#include "cli/bound.h"
#include "cli/job/imbalance.h"
#include "cli/job/print.h"
#include "cli/job/remarks.h"
#include "cli/job/sum.h"
#include "cli/metrics/plan.h"
#include "cli/print.h"
#include "cli/verbs.h"

/* Before its first archive. The node's energy for the first interval counts from a sample in there. */
#define LEAD_TIME 600

/* A node that has the job. */
struct site {
    struct node node;
    struct plan plan;
};

struct job {
    const struct command *command;
    bool draws;
    struct job_name name;
    struct vec sites;
    struct sum *sum;   /* or NULL */
    struct vec others; /* the histories that have no figures of it */
    struct vec notes;  /* on the archives */
    char *path;        /* of a part that has samples, but not two between which it ran; or NULL */
};

static void free_site(struct site *site)
{
    node_close(&site->node);
    plan_close(&site->plan);
    free(site);
}

static void check_part(const struct job *job, const struct part *part)
{
    const struct quoted word = reason_quote(job->name.word);

    if (!sum_fits(job->sum, part))
        output_fail("%s is a job of uid %.0f, and on %s one of uid %.0f; give the archives of one cluster, "
                    "or choose a time "
                    "with -S and -T",
                    word.text, job->sum->facts.uid, part->facts.host, part->facts.uid);
    vec_for_each (const struct report, other, &job->sum->facts.parts)
        if (other->node == part->tally.report.node && strcmp(other->job->title, part->facts.title) == 0)
            output_fail("%s could be %s or %s; give the path", word.text, other->name, part->path);
}

static void note_archives(struct job *job, const struct node *node, struct window time)
{
    AUTO_FREE char *gaps = sample_times_describe_gaps(&node->times, time);

    if (gaps)
        vec_append(
            &job->notes,
            alloc_format("%s %s. Its counts go on in a gap, so only a total that is marked lacks a part.",
                         node->history->name, gaps));
    history_note_damages(node->history, &job->notes);
}

/* Returns whether the node has figures of the job. */
static bool add_parts(struct job *job, struct site *site)
{
    struct window time = {NAN, NAN};
    bool has_added = false;

    vec_for_each (struct part, part, &site->node.parts) {
        struct report *report = &part->tally.report;

        if (part->claim.is_chosen && part->tally.has_samples && !job->path)
            job->path = alloc_text(part->path);
        if (!part->claim.is_chosen || !part_has_figures(part))
            continue;
        job->sum = job->sum ? job->sum : sum_new(part->facts.id);
        job->sum->facts.pod = job->name.is_of_pod ? job->name.word : NULL;
        check_part(job, part);
        time = (struct window){fmin(time.start, report->start), fmax(time.finish, report->end)};
        if (!sum_add(job->sum, &site->node, part))
            continue;
        plan_work_out(&site->plan, report);
        bound_work_out(report);
        vec_append(&job->sum->facts.parts, report);
        has_added = true;
    }
    if (has_added)
        sum_add_machine(job->sum, &site->node);
    if (has_added && site->node.history)
        note_archives(job, &site->node, time);
    return !isnan(time.start);
}

/* The end of the last archive that ends before that time, or else that time. */
static double end_before(const struct history *history, double time)
{
    double end = NAN;

    vec_for_each (const struct archive, archive, &history->archives)
        end = archive->end <= time ? fmax(end, archive->end) : end;
    return isnan(end) ? time : end;
}

/* Of the agent, if the history is NULL. */
static void read_node(struct job *job, struct history *history)
{
    const struct command *command = job->command;
    const struct window span = history ? job_name_span(&job->name, history) : command->window;

    if (!(span.finish >= command->window.start)) {
        vec_append(&job->others, history);
        return;
    }

    struct site *site = ALLOC(struct site, .node = {.history = history,
                                                    .window = command->window,
                                                    .name = &job->name,
                                                    .keeps_series = job->draws});
    node_open(&site->node, history ? end_before(history, span.start) - LEAD_TIME : 0);
    plan_choose(&site->plan, command->metrics, SCOPE_CGROUP, command->window);
    plan_keep_counted(&site->plan, &site->node.events,
                      "pcp papi enable -M turns on what a metric needs, for the jobs that start after it");
    node_read(&site->node, span.finish);
    if (add_parts(job, site)) {
        vec_append(&job->sites, site);
        return;
    }
    if (history)
        vec_append(&job->others, history);
    free_site(site);
}

/* An archive does not say on which nodes a job ran. So each other node must show that it did not run there.
 */
static void find_unseen(struct job *job)
{
    const struct window span = sum_span(job->sum);
    struct job_facts *facts = &job->sum->facts;

    vec_for_each (struct history, history, &job->others) {
        if (node_has_sample(history, gaps_time_of_job(span.start, span.finish)))
            continue;
        vec_append(&facts->unseen, history->name);
        history_note_damages(history, &job->notes);
    }
    facts->may_lack_nodes = facts->unseen.count > 0;
}

static void note_unseen(struct report *report)
{
    const struct vec *unseen = &report->job->unseen;
    AUTO_FREE char *names = remarks_name_hosts(unseen);

    if (unseen->count > 0)
        vec_append(
            &report->notes,
            alloc_format(
                "%s %s no samples of the job's time. If it ran there, the sums are too low; if it did not, "
                "give -a only for its own nodes.",
                names, unseen->count > 1 ? "have" : "has"));
}

/* A sum has an answer only if each node has it. */
static void note_missing_answers(struct report *report)
{
    static const struct {
        enum answer answer;
        const char *words;
    } wanted[] = {{ANSWER_CPUS, "CPU time"},
                  {ANSWER_IPC, "IPC"},
                  {ANSWER_RETIRING, "top-down"},
                  {ANSWER_FLOPS, "FLOPS"}};

    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        AUTO_CLEAR struct vec hosts = {0};

        vec_for_each (const struct report, part, &report->job->parts)
            if (isnan(part->answers[wanted[i].answer]))
                vec_append(&hosts, part->job->title);

        AUTO_FREE char *names = remarks_name_hosts(&hosts);
        if (isnan(report->answers[wanted[i].answer]) && hosts.count > 0 &&
            hosts.count < report->job->parts.count)
            vec_append(&report->notes,
                       alloc_format("The job as a whole has no %s, as that is not known for %s.",
                                    wanted[i].words, names));
    }
}

static void note_energy(const struct job *job, struct report *report)
{
    const struct site *first = job->sites.items[0];

    if (!source_is_archive() && !report->job->is_running && first->node.machine_query.columns.count > 0)
        report_note(report,
                    "Only an archive has the node's energy and memory traffic for a job that has ended.");
    else if (isnan(report->job->energy.joules) && answers_find_total(report->node, "energy_package"))
        report_note(
            report,
            "An estimate of its share of the energy takes an archive that has the cycles and the energy "
            "of each socket, from before and after it ran.");
}

static int compare_titles(const void *a, const void *b)
{
    return strverscmp((*(const struct report *const *)a)->job->title,
                      (*(const struct report *const *)b)->job->title);
}

static void finish(struct job *job)
{
    if (!job->sum && job->path)
        output_fail("the time of -S and -T has no two samples between which %s ran; give a longer one",
                    job->path);
    if (!job->sum)
        job_name_fail(&job->name, job->command->window);

    struct report *report = &job->sum->report;
    struct job_facts *facts = report->job;
    const bool has_one = facts->parts.count == 1;
    vec_sort(&facts->parts, compare_titles);
    find_unseen(job);
    sum_finish(job->sum);
    if (has_one)
        plan_work_out(&((struct site *)job->sites.items[0])->plan, report);
    else if (!facts->pod)
        facts->imbalance = imbalance_describe(&facts->parts);
    if (!has_one && !facts->pod && job->command->metrics)
        report_note(report, "The metrics of -M are each node's own, as their formulas depend on its CPU.");
    report->hot_target = target_words(
        &(struct target){.form = facts->is_running && (has_one || facts->pod) ? OF_CGROUP : OF_COMMAND,
                         .word = facts->pod,
                         .cgroup = report->name},
        &(struct vec){0});
    if (facts->pod && !source_is_archive())
        report_note(report,
                    "It lacks any container that ended more than two minutes ago; an archive has those.");
    note_unseen(report);
    text_append_copies(&report->notes, &job->notes);
    note_missing_answers(report);
    note_energy(job, report);
    bound_work_out(report);
}

/* The file comes last, so that a refusal leaves an earlier one as it was. */
static void print(const struct job *job)
{
    const char *path = job->command->output_path;
    FILE *file = path ? fopen(path, "we") : stdout;

    if (!file)
        output_fail("%s cannot be written (%s)", path, strerror(errno));
    (job->command->json ? print_report_json : print_report_text)(&job->sum->report,
                                                                 job->draws ? stdout : file);
    if (job->draws)
        print_job_page(&job->sum->report, file);
    if (path && (ferror(file) | fclose(file)) != 0)
        output_fail("%s cannot be written (%s)", path, strerror(errno));
}

int verb_job(const struct command *command)
{
    const char *ending = command->output_path ? strrchr(command->output_path, '.') : NULL;
    struct job job = {.command = command,
                      .draws =
                          ending && (strcasecmp(ending, ".html") == 0 || strcasecmp(ending, ".htm") == 0)};

    node_check_window(command->window);
    job_name_open(&job.name, command->words.items[0]);
    if (!source_is_archive())
        read_node(&job, NULL);
    vec_for_each (struct history, history, source_histories())
        read_node(&job, history);
    finish(&job);
    print(&job);

    sum_free(job.sum);
    vec_for_each (struct site, site, &job.sites)
        free_site(site);
    vec_clear(&job.sites);
    vec_clear(&job.others);
    vec_free_items(&job.notes);
    job_name_close(&job.name);
    free(job.path);
    return EXIT_SUCCESS;
}
