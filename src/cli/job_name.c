#include "cli/job_name.h"

#include <ctype.h>
#include <math.h>

#include "cli/output.h"
#include "util/managers.h"

/* If an archive's last record is older than this, no pmlogger is likely to add to it. */
#define STILL_WRITTEN 3600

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
static bool is_job(struct job_name *name, const char *path)
{
    AUTO_FREE char *id = strstr(path, name->word) || !name->path ? managers_job(path) : NULL;

    name->has_sluids = name->has_sluids || (id && !isdigit((unsigned char)*id));
    return id && (strcmp(id, name->word) == 0 || strcmp(strrchr(path, '/') + 1, name->word) == 0);
}

static bool matches(struct job_name *name, const struct query *query, const pmResult *result,
                    const struct instance *cgroup)
{
    if (*name->word == '/')
        return is_path(cgroup->name, name->word);
    /* Any user can give a cgroup of their own a job's name. */
    return is_job(name, cgroup->name) && !(source_number(result, query->delegated, cgroup->id) > 0);
}

int job_name_find(struct job_name *name, const struct query *query, const pmResult *result)
{
    AUTO_FREE_ITEMS struct vec cgroups = {0};
    int id = -1;

    source_instances(query_of_targets(query), &cgroups);
    vec_for_each (const struct instance, cgroup, &cgroups) {
        if (!matches(name, query, result, cgroup) || !query_has_name(query, result, cgroup))
            continue;

        AUTO_FREE struct sample *sample = query_sample(query, result, cgroup->id);
        if (!sample->is_there)
            continue;
        if (name->path && strcmp(name->path, cgroup->name) != 0)
            output_fail("%s could be %s or %s; give the path", reason_quote(name->word).text, name->path,
                        cgroup->name);
        name->path = name->path ? name->path : alloc_text(cgroup->name);
        id = cgroup->id;
    }
    return id;
}

void job_name_fail(const struct job_name *name, const struct query *query, struct window window)
{
    const struct quoted word = reason_quote(name->word);

    if (name->has_sluids && isdigit((unsigned char)*name->word))
        output_fail("Slurm names its jobs' cgroups by SLUID here, so give that in place of %s; "
                    "sacct -o OriginalSLUID and squeue -O Sluid show it",
                    word.text);
    if (!source_is_archive())
        output_fail("the agent has no job or cgroup %s; attach jobs or the path, or use -a ARCHIVE if it "
                    "ended more than two minutes ago",
                    word.text);

    const double end = source_end();
    const bool is_written = end > (double)time(NULL) - STILL_WRITTEN;
    AUTO_FREE char *date = source_date(end);
    /* Before its first sample, an archive has no names either. */
    AUTO_FREE_ITEMS struct vec recorded = {0};
    source_list_below("papi", &recorded);
    if (!query_of_targets(query) && (recorded.count > 0 || !is_written))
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
