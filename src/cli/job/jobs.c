/* The verb jobs: all jobs of a time. It reads one node at a time, and keeps only each job's sums. */
#include <pwd.h>

#include "cli/bound.h"
#include "cli/job/fields.h"
#include "cli/job/print.h"
#include "cli/job/sum.h"
#include "cli/print.h"
#include "cli/verbs.h"

struct jobs {
    struct vec all;       /* of struct sum */
    void *by_id;          /* the first with each */
    struct vec namesakes; /* the others */
    struct blind_times blind;
    struct energy_account account;
    struct vec notes;
};

static struct sum *find_sum(struct jobs *jobs, const struct part *part)
{
    struct sum *first = tree_find(&jobs->by_id, &part->facts.id, tree_by_name);

    if (first && sum_fits(first, part))
        return first;
    vec_for_each (struct sum, sum, first ? &jobs->namesakes : &(struct vec){0})
        if (strcmp(sum->facts.id, part->facts.id) == 0 && sum_fits(sum, part))
            return sum;

    struct sum *sum = sum_new(part->facts.id);
    vec_append(&jobs->all, sum);
    if (first)
        vec_append(&jobs->namesakes, sum);
    else
        tree_add(&jobs->by_id, sum, tree_by_name);
    return sum;
}

static void note_time(struct jobs *jobs, const char *host, const char *words, double time)
{
    AUTO_FREE char *date = source_date(time);

    vec_append(&jobs->notes, alloc_format("%s has no samples %s %s.", host, words, date));
}

static void note_archives(struct jobs *jobs, const struct node *node)
{
    const struct sample_times *times = &node->times;
    const struct window whole = {fmax(source_span().start, node->window.start),
                                 fmin(source_span().finish, node->window.finish)};
    const double slack = sample_times_slack(times);
    const char *host = node->history->name;
    AUTO_FREE char *gaps = sample_times_describe_gaps(times, node->window);

    history_note_damages(node->history, &jobs->notes);
    if (times->count == 0 && node->history->damages.count == 0)
        vec_append(&jobs->notes, alloc_format("%s has no samples of jobs%s.", host,
                                              window_is_chosen(node->window) ? " in this time" : ""));
    if (times->count > 0 && times->all[0] > whole.start + slack)
        note_time(jobs, host, "before", times->all[0]);
    if (gaps)
        vec_append(&jobs->notes, alloc_format("%s %s.", host, gaps));
    if (times->count > 0 && times->all[times->count - 1] < whole.finish - slack)
        note_time(jobs, host, "after", times->all[times->count - 1]);
    if (times->usual > JOB_LINGER + LONGEST_FETCH)
        vec_append(&jobs->notes,
                   alloc_format("%s is sampled only every %.0f s, so jobs and their ends can be missing.",
                                host, times->usual));
}

/* Of the agent, if the history is NULL. */
static void read_node(struct jobs *jobs, struct history *history, struct window window)
{
    struct node node = {.history = history, .window = window};
    bool is_copy = false;

    node_open(&node, 0);
    node_read(&node, INFINITY);
    vec_for_each (const struct part, part, &node.parts)
        if (part_has_figures(part) && !sum_add(find_sum(jobs, part), &node, part))
            is_copy = true;
    if (!is_copy)
        account_add(&jobs->account, node.account);
    if (history) {
        blind_times_add(&jobs->blind, &node.times);
        note_archives(jobs, &node);
    }
    node_close(&node);
}

/* NAN for all users. */
static double find_uid(const char *user)
{
    const struct passwd *account = user ? getpwnam(user) : NULL;
    uint32_t uid;

    if (!user || account)
        return account ? (double)account->pw_uid : NAN;
    if (!text_to_u32(user, &uid))
        output_fail("there is no user %s on this machine; --user also takes a uid", reason_quote(user).text);
    return uid;
}

static int compare_rows(const void *a, const void *b, void *order)
{
    const struct report *left = *(const struct report *const *)a;
    const struct report *right = *(const struct report *const *)b;
    int result = 0;

    for (const struct field *const *field = order; *field && result == 0; field++)
        result = fields_compare(*field, left, right);
    return result;
}

static void note_unknowns(const struct jobs *jobs, double uid, struct vec *notes)
{
    size_t of_nobody = 0, without_cpus = 0;

    vec_for_each (const struct sum, sum, &jobs->all) {
        of_nobody += isnan(sum->facts.uid) ? 1 : 0;
        without_cpus += isnan(sum->facts.cpus) && (isnan(uid) || sum->facts.uid == uid);
    }
    if (of_nobody > 0)
        vec_append(
            notes,
            alloc_format("Jobs whose user is not known%s: %zu. The agent saw no process of theirs, or the "
                         "archive lacks papi.attached.cgroup_uid.",
                         isnan(uid) ? "" : " are left out", of_nobody));
    if (without_cpus > 0)
        vec_append(notes, alloc_format(
                              "Jobs whose CPUs are not known, and so neither their idle time: %zu. It takes "
                              "ConstrainCores=yes in Slurm, and papi.attached.cgroup_cpus in the archive.",
                              without_cpus));
}

void check_jobs(const struct command *command)
{
    find_uid(command->user);
    if (command->sort)
        fields_find(command->sort);
}

int verb_jobs(const struct command *command)
{
    const struct field *order[] = {fields_find(command->sort ? command->sort : "idle"), fields_find("idle"),
                                   fields_find("id"), NULL};
    const double uid = find_uid(command->user);
    struct jobs jobs = {0};
    AUTO_CLEAR struct vec rows = {0};

    node_check_window(command->window);
    if (!source_is_archive())
        read_node(&jobs, NULL, command->window);
    vec_for_each (struct history, history, source_histories())
        read_node(&jobs, history, command->window);
    vec_for_each (struct sum, sum, &jobs.all) {
        const struct window span = sum_span(sum);

        if (!isnan(uid) && sum->facts.uid != uid)
            continue;
        sum->facts.may_lack_nodes = source_histories()->count > 1 &&
                                    blind_times_cover(&jobs.blind, gaps_time_of_job(span.start, span.finish));
        sum_finish(sum);
        bound_work_out(&sum->report);
        vec_append(&rows, &sum->report);
    }
    if (rows.count > 0)
        qsort_r(rows.items, rows.count, sizeof(*rows.items), compare_rows, order);
    note_unknowns(&jobs, uid, &jobs.notes);
    if (rows.count == 0)
        vec_append(
            &jobs.notes,
            alloc_text(jobs.all.count > 0
                           ? "That user has no job."
                           : "There is no job. The agent counts them with attach = jobs under [start]."));
    (command->json ? print_jobs_json : print_jobs_text)(&(struct job_list){&rows, jobs.account, &jobs.notes});

    tree_clear(&jobs.by_id);
    vec_for_each (struct sum, sum, &jobs.all)
        sum_free(sum);
    vec_clear(&jobs.all);
    vec_clear(&jobs.namesakes);
    vec_free_items(&jobs.blind.all);
    vec_free_items(&jobs.notes);
    return EXIT_SUCCESS;
}
