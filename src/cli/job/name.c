#include "cli/job/name.h"

#include <ctype.h>
#include <fnmatch.h>

#include "cli/output.h"
#include "cli/pod_names.h"
#include "util/managers.h"

/* If an archive's last record is older than this, no pmlogger is likely to add to it. */
#define STILL_WRITTEN 3600

/* A path may be as the agent shows it, or as the file system has it. */
static bool is_path(const char *name, const char *word)
{
    AUTO_FREE char *raw = escape_undo(name);
    AUTO_FREE char *path = text_without_last_slashes(word);

    for (const char *const *root =
             (const char *const[]){"", "/sys/fs/cgroup", "/sys/fs/cgroup/unified", NULL};
         *root; root++) {
        const char *rest = text_after(path, *root);

        if (rest && (strcmp(rest, name) == 0 || strcmp(rest, raw) == 0))
            return true;
    }
    return false;
}

void job_name_open(struct job_name *name, const char *word)
{
    const char *dot = *word == '/' ? NULL : strchr(word, '.');

    *name = (struct job_name){.word = word, .is_of_pod = *word != '/' && strchr(word, '/')};
    if (strchr(word, '/'))
        return;
    name->job = alloc_format("%.*s", (int)strcspn(word, "."), word);
    name->step = dot ? alloc_format("step_%s", dot + 1) : NULL;
    /* Slurm gives each of these an id of its own, and tells the node's cgroups only that. */
    if (fnmatch("+([0-9])[_+][[0-9]*", name->job, FNM_EXTMATCH) == 0)
        output_fail("a node knows %s only by its own job id; give the one that sacct -X -n -o JobIDRaw -j "
                    "%.*s prints",
                    strchr(name->job, '+') ? "a part of a heterogeneous job" : "an array's task",
                    (int)strspn(word, "0123456789_+") - (strchr(name->job, '[') != NULL), word);
}

void job_name_close(struct job_name *name)
{
    free(name->step);
    free(name->job);
}

/* By the job's id or SLUID, or by the name of its folder. */
static bool is_job(const struct job_name *name, const char *path, const char *id)
{
    return id && (strcmp(id, name->job) == 0 || strcmp(strrchr(path, '/') + 1, name->job) == 0);
}

bool job_name_matches(struct job_name *name, const char *path, const char *id)
{
    const char *slash = strrchr(path, '/');

    name->has_sluids = name->has_sluids || (id && !isdigit((unsigned char)*id));
    if (name->is_of_pod)
        return pod_names_match(pod_names_of(path), name->word);
    if (!name->job)
        return is_path(path, name->word);
    if (!name->step)
        return is_job(name, path, id);
    if (!slash || strcmp(slash + 1, name->step) != 0)
        return false;

    AUTO_FREE char *parent = alloc_format("%.*s", (int)(slash - path), path);
    AUTO_FREE char *of_parent = managers_job(parent);
    return is_job(name, parent, of_parent);
}

struct window job_name_span(struct job_name *name, const struct history *history)
{
    AUTO_FREE char *path = text_without_last_slashes(name->word);
    AUTO_FREE_ITEMS struct vec words = {0};
    const char *last = name->job ? name->job : name->is_of_pod ? HISTORY_ANY_POD : strrchr(path, '/') + 1;

    vec_for_each (const struct archive, archive, &history->archives)
        name->has_sluids = name->has_sluids || archive->has_sluids;
    vec_append(&words, alloc_text(name->step ? name->step : last));
    vec_append(&words, escape_text(last, ""));
    return history_span_of(history, &words);
}

static void fail_for_damage(const char *word)
{
    vec_for_each (const struct history, history, source_histories())
        if (history->damages.count > 0)
            output_fail("no job or cgroup %s was found, but %s", word,
                        (const char *)history->damages.items[0]);
}

/* Before its first sample, an archive has no names at all. */
static bool lacks_cgroups(bool is_written)
{
    bool has_names = false;

    vec_for_each (const struct history, history, source_histories()) {
        vec_for_each (const struct metric, metric, &history->metrics)
            if (history_is_of_cgroups(metric->name))
                return false;
        has_names = has_names || history->metrics.count > 0;
    }
    return has_names || !is_written;
}

void job_name_fail(const struct job_name *name, struct window window)
{
    const struct quoted word = reason_quote(name->word);

    if (name->has_sluids && isdigit((unsigned char)*name->word))
        output_fail("Slurm names its jobs' cgroups by SLUID here, so give that in place of %s; "
                    "sacct -o OriginalSLUID and squeue -O Sluid show it",
                    word.text);
    if (name->step && (isdigit((unsigned char)*name->job) || name->has_sluids))
        output_fail("the step %s was not counted apart from its job; give %s, or attach "
                    "'/**/*slurmstepd.scope/*/step_*' "
                    "for the steps to come",
                    word.text, reason_quote(name->job).text);
    if (name->is_of_pod && !source_is_archive())
        output_fail("the agent has no pod or container %s; attach containers, or use -a ARCHIVE if it ended "
                    "more than two minutes ago",
                    word.text);
    if (source_is_confined())
        output_fail(
            "the agent counts no job %s of yours; use -a ARCHIVE if it ended more than two minutes ago",
            word.text);
    if (!source_is_archive())
        output_fail("the agent has no job or cgroup %s; attach jobs or the path, or use -a ARCHIVE if it "
                    "ended more than two minutes ago",
                    word.text);
    fail_for_damage(word.text);

    const double end = source_span().finish;
    const bool is_written = end > (double)time(NULL) - STILL_WRITTEN;
    AUTO_FREE char *date = source_date(end);
    if (lacks_cgroups(is_written))
        output_fail("the archive has no job or cgroup %s, as pmlogger did not record papi.cgroup", word.text);
    if (window.finish < end || (window.start > 0 && !is_written))
        output_fail("the archive has no job or cgroup %s in the time of -S and -T", word.text);
    if (is_written)
        output_fail(
            "the archive has no job or cgroup %s up to its last sample, of %s; if it began since, try "
            "again after pmlogger's next sample",
            word.text, date);
    output_fail(
        "the archive has no job or cgroup %s, and ends at %s; it has only those that were attached, as by "
        "attach = jobs under [start]",
        word.text, date);
}
