#include <ctype.h>
#include <math.h>

#include "cli/answers.h"
#include "cli/history.h"
#include "cli/node.h"
#include "cli/verbs.h"
#include "util/managers.h"

struct job {
    char *cgroup;
    struct history history;
    struct node node;
    struct vec notes; /* sentences */
};

/* A path may be as the agent shows it, or as the file system has it. */
static bool is_path(const char *name, const char *word)
{
    AUTO_FREE char *raw = escape_undo(name);
    AUTO_FREE char *path = alloc_text(word);

    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
    for (const char *const *root =
             (const char *const[]){"", "/sys/fs/cgroup", "/sys/fs/cgroup/unified", NULL};
         *root; root++) {
        const char *rest = text_after(path, *root);

        if (rest && (strcmp(rest, name) == 0 || strcmp(rest, raw) == 0))
            return true;
    }
    return false;
}

/* By the job's id or SLUID, or by the name of its folder. */
static bool is_job(const char *name, const char *id, const char *word)
{
    return id && (strcmp(id, word) == 0 || strcmp(strrchr(name, '/') + 1, word) == 0);
}

/* Any user can give a cgroup of their own a job's name. */
static bool is_delegated(const struct instance *cgroup)
{
    return source_first_number(source_find("papi.attached.cgroup_delegated"), cgroup->id) > 0;
}

static void find_cgroup(struct job *job, const struct metric *of_cgroups, const char *word)
{
    AUTO_FREE_ITEMS struct vec cgroups = {0};
    bool has_sluids = false;

    if (of_cgroups)
        source_instances(of_cgroups, source_is_archive(), &cgroups);
    vec_for_each (const struct instance, cgroup, &cgroups) {
        AUTO_FREE char *id = managers_job(cgroup->name);

        has_sluids = has_sluids || (id && !isdigit((unsigned char)*id));
        if (!(*word == '/' ? is_path(cgroup->name, word)
                           : is_job(cgroup->name, id, word) && !is_delegated(cgroup)))
            continue;
        if (job->cgroup && strcmp(job->cgroup, cgroup->name) != 0)
            output_fail("%s could be %s or %s; give the path", reason_quote(word).text, job->cgroup,
                        cgroup->name);
        free(job->cgroup);
        job->cgroup = alloc_text(cgroup->name);
        job->history.instance = cgroup->id;
    }
    if (!job->cgroup && has_sluids && isdigit((unsigned char)*word))
        output_fail("Slurm names its jobs' cgroups by SLUID here, so give that in place of %s; "
                    "sacct -o OriginalSLUID and squeue -O Sluid show it",
                    reason_quote(word).text);
    if (!job->cgroup && source_is_archive())
        output_fail("the archive has no job or cgroup %s; it must be attached, as by attach = jobs under "
                    "[start], and pmlogger must record papi.cgroup",
                    reason_quote(word).text);
    if (!job->cgroup)
        output_fail("the agent has no job or cgroup %s; attach jobs or the path, or use -a ARCHIVE if it "
                    "ended more than two minutes ago",
                    reason_quote(word).text);
    source_only_instance(of_cgroups, job->history.instance);
}

static bool is_running(const struct job *job)
{
    return job->history.state.is_known && !state_has_ended(job->history.state.code);
}

static bool take_sample(struct job *job, const struct vec *metrics)
{
    AUTO_FREE_RESULT pmResult *result = source_fetch(metrics);

    if (result && result->numpmid > 0) {
        history_take(&job->history, result);
        node_take(&job->node, result);
    }
    return result != NULL;
}

static void read_samples(struct job *job, const struct vec *metrics)
{
    while (take_sample(job, metrics) && source_is_archive())
        continue;
    /* The agent keeps no past of the node's counters. */
    if (!source_is_archive() && is_running(job) && node_has_events(&job->node)) {
        sleep(1);
        take_sample(job, metrics);
    }
    history_finish(&job->history);
}

static void add_notes(struct job *job)
{
    const struct history *history = &job->history;
    struct vec *notes = &job->notes;

    if (is_running(job))
        vec_append(notes,
                   source_is_archive() ? "It was still running at the last sample." : "It is still running.");
    if (history->was_restarted)
        vec_append(notes, "The agent's counts for it started again from 0, as after a restart of either. The "
                          "figures are the sum of the parts that were sampled.");
    else if (history->totals.is_late)
        vec_append(notes,
                   "It had run before it was attached, so the figures cover only the time since then.");
    if (isnan(history->totals.elapsed))
        vec_append(notes, "The archive lacks papi.attached, so it does not say how long the job ran, nor "
                          "whether all of it was counted.");
    if (history->totals.all.count == 0)
        vec_append(notes, "No event was counted for it; enable some.");
    if (state_is_trouble(history->state.code))
        vec_append(notes, state_words(&history->state));
    if (!source_is_archive() && !is_running(job) && node_has_events(&job->node))
        vec_append(notes,
                   "Only an archive has the node's energy and memory traffic for a job that has ended.");
}

static void print_text(const struct job *job)
{
    const struct history *history = &job->history;
    const time_t start = (time_t)history->start;
    char date[64];

    strftime(date, sizeof(date), "%F %T %Z", localtime(&start));
    output_line(stdout, "Counts for %s since %s%s:", job->cgroup,
                isnan(history->totals.elapsed) ? "about " : "", date);
    putchar('\n');
    totals_print(&history->totals, stdout);
    putchar('\n');
    if (!isnan(history->totals.elapsed))
        printf("%18.3f s      elapsed\n", history->totals.elapsed);
    answers_print(&history->totals, stdout);
    vec_for_each (const char, note, &job->notes)
        output_line(stdout, "%s", note);
    node_print(&job->node, history->start, history->end, stdout);
}

static void print_json(const struct job *job)
{
    const struct history *history = &job->history;
    struct json json = {.out = stdout};

    json_open(&json, NULL, '{');
    json_text(&json, "cgroup", job->cgroup);
    json_number(&json, "start", isnan(history->totals.elapsed) ? NAN : history->start);
    json_text(&json, "state", state_words(&history->state));
    totals_print_json(&history->totals, &json);
    answers_print_json(&history->totals, &json);
    node_print_json(&job->node, history->start, history->end, &json);
    json_texts(&json, "notes", &job->notes);
    json_close(&json, '}');
}

int verb_job(const struct command *command)
{
    AUTO_CLEAR struct vec metrics = {0};
    struct job job = {0};

    find_cgroup(&job, history_open(&job.history, &metrics), command->words.items[0]);
    node_open(&job.node, &metrics);
    read_samples(&job, &metrics);
    if (source_is_archive() && !job.history.has_samples)
        output_fail("the archive names %s but has no sample of it; try again after pmlogger's next",
                    job.cgroup);
    add_notes(&job);
    (command->json ? print_json : print_text)(&job);

    vec_clear(&job.notes);
    node_clear(&job.node);
    history_clear(&job.history);
    free(job.cgroup);
    return EXIT_SUCCESS;
}
