#include "pmda/users.h"

#include "sys/pattern.h"
#include "target/allocation.h"
#include "target/attach.h"
#include "util/cgroup_files.h"
#include "util/pid_namespace.h"

/* For one user, and for all together. */
static const struct share {
    size_t connections, events, words;
} of_one = {16, 64, 32}, of_all = {256, 128, 512};

struct usage {
    size_t connections;
    struct vec evsels; /* that are on only for clients */
    size_t words;
};

static void include_private(struct usage *usage, const struct evsels *evsels, const struct vec *events)
{
    vec_for_each (const struct event, event, events) {
        const struct evsel *evsel = evsels_find_on(evsels, event);

        if (!evsel || evsel->is_private)
            vec_include(&usage->evsels, evsel ? evsel->event : event);
    }
}

/* The caller clears its vec. */
static struct usage find_usage(const struct agent *agent, bool is_of_all)
{
    struct usage usage = {0};

    table_for_each (const struct client, client, &agent->access.clients) {
        if (!client->has_stored_as_user ||
            (!is_of_all && client->identity.uid != agent->client->identity.uid))
            continue;
        usage.connections++;
        usage.words += client->targets.count;
        include_private(&usage, &agent->collector->evsels, &client->events);
    }
    return usage;
}

static int check_limit(size_t count, size_t limit, bool is_of_all, const char *what, struct reason *why)
{
    if (count <= limit)
        return 0;
    return reason_set(why, -ENOSPC, "%s may have %zu %s at a time, and this would make %zu; %s",
                      is_of_all ? "all users together" : "a user", limit, what, count,
                      is_of_all ? "try later" : "end one of your other commands, or ask for fewer");
}

/* With what the request would add. */
static int check_shares(const struct agent *agent, const struct vec *events, size_t words, struct reason *why)
{
    int error = 0;

    for (int is_of_all = 0; is_of_all <= 1 && error == 0; is_of_all++) {
        const struct share *limits = is_of_all ? &of_all : &of_one;
        struct usage usage = find_usage(agent, is_of_all);

        include_private(&usage, &agent->collector->evsels, events);
        if (!agent->client->has_stored_as_user)
            error = check_limit(usage.connections + 1, limits->connections, is_of_all,
                                "commands that measure", why);
        else if (events->count > 0)
            error = check_limit(usage.evsels.count, limits->events, is_of_all, "events of their own", why);
        else
            error = check_limit(usage.words + words, limits->words, is_of_all, "targets", why);
        vec_clear(&usage.evsels);
    }
    return error;
}

int users_check_connections(const struct agent *agent, struct reason *why)
{
    return agent->client->has_stored_as_user ? 0 : check_shares(agent, &(struct vec){0}, 0, why);
}

static bool has_tracepoint(const struct event *event)
{
    operand_for_each (const struct operand, operand, event)
        if (operand->encoding.type == PERF_TYPE_TRACEPOINT)
            return true;
    return false;
}

static int check_event(const struct event *event, struct reason *why)
{
    if (!event_follows_tasks(event))
        return reason_set(why, -EACCES,
                          "%s belongs to the whole machine, and you may measure only your own work",
                          event->name);
    if (event_counts_both_threads(event))
        return reason_set(why, -EACCES,
                          "%s also counts the core's other thread, and you may measure only your own work",
                          event->name);
    return 0;
}

/* A tracepoint slows the whole machine, and the kernel takes long to let go of one. */
int users_check_events(const struct agent *agent, const struct selection *selection, struct reason *why)
{
    if (selection->braces.count > 0)
        return reason_set(why, -EACCES,
                          "braces would move others' events too, so only controllers may use them");
    vec_for_each (const struct event, event, &selection->events) {
        const struct evsel *evsel = evsels_find_on(&agent->collector->evsels, event);
        const int error = event->refusal ? 0 : check_event(event, why);

        if (error < 0)
            return error;
        if (has_tracepoint(event) && (!evsel || evsel->leased))
            return reason_set(why, -EACCES, "%s is a tracepoint, which only controllers may turn on",
                              event->name);
    }
    return check_shares(agent, &selection->events, 0, why);
}

int users_check_sampled(const struct event *event, struct reason *why)
{
    operand_for_each (const struct operand, operand, event) {
        const struct encoding *encoding = &operand->encoding;
        const bool is_of_scheduler =
            encoding->type == PERF_TYPE_SOFTWARE && (encoding->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                     encoding->config == PERF_COUNT_SW_CPU_MIGRATIONS);

        if (encoding->type == PERF_TYPE_TRACEPOINT || encoding->mode == MODE_KERNEL || is_of_scheduler)
            return reason_set(why, -EACCES,
                              "%s happens in the kernel, and only controllers may take records there",
                              event->name);
    }
    return check_event(event, why);
}

/* The sentence does not tell whether there is such a process, as /proc may hide that. */
int users_check_task(const struct agent *agent, pid_t id, struct reason *why)
{
    if (id <= 0)
        return reason_set(why, -EACCES,
                          "you may measure only your own work; give a command, -p PID or -G JOB");
    if (pid_namespace_has_proc() && threads_owner(id) == agent->collector->viewer.owner)
        return 0;
    return reason_set(
        why, -ESRCH,
        "you have no process %d; one that has gained rights, or that guards its memory, is not yours", id);
}

static int check_job(const struct agent *agent, const char *name, struct reason *why)
{
    AUTO_FREE char *root = NULL;
    struct allocation allocation = {0};
    const int error = cgroups_find_root(&root, why);

    if (error < 0)
        return error;

    AUTO_FREE char *folder = cgroups_path(root, name);
    /* The agent must not wait for some other file system. */
    if (!pattern_is_glob(name) && !strstr(folder, "/../") && managers_judge_name(name).kind == MANAGED_JOB)
        allocation_read(&allocation, folder, agent->host);
    free(allocation.cpus);
    if (allocation.certainty == USER_KNOWN && allocation.uid == agent->client->identity.uid)
        return 0;
    return reason_set(why, -EACCES, "%s is no running job of yours; for other work, give a process with -p",
                      reason_quote(name).text);
}

static int check_word(const struct agent *agent, const char *word, struct reason *why)
{
    if (strcasecmp(word, ALL_PROCESSES) == 0)
        return 0;
    if (*word == '/')
        return check_job(agent, word, why);
    if (attach_pid_in(word) == 0)
        return reason_set(why, -EACCES, "you may attach only your own processes and jobs, and not %s",
                          reason_quote(word).text);
    if (text_after(word, THREADS_OF) &&
        watches_count_live(&agent->collector->targets.watches) >= WATCH_LIMIT / 2)
        return reason_set(why, -ENOSPC, "the threads of too many processes are being counted; try later");
    return users_check_task(agent, attach_pid_in(word), why);
}

int users_check_words(const struct agent *agent, const struct vec *words, struct reason *why)
{
    int error = check_shares(agent, &(struct vec){0}, words->count, why);

    for (size_t i = 0; i < words->count && error == 0; i++)
        error = check_word(agent, words->items[i], why);
    return error;
}

int users_check_target(const struct agent *agent, const char *word, struct reason *why)
{
    struct targets *targets = &agent->collector->targets;
    const pid_t pid = attach_pid_in(word);
    struct target *target =
        *word == '/' ? targets_find_by_path(targets, word) : targets_find(targets, TARGET_PROCESS, pid);

    if (pid > 0 && users_check_task(agent, pid, why) < 0)
        return -ESRCH;
    if (!target || text_after(word, THREADS_OF))
        return 0;
    /* With descriptors, nothing has told whose it is until counters are open. */
    if (pid > 0)
        target->owner = owner_join(target->owner, agent->collector->viewer.owner);
    if (viewer_owner_of(targets, target) == agent->collector->viewer.owner)
        return 0;
    return reason_set(
        why, -EACCES,
        "the counts of %s include another user's work, such as a program that has gained rights",
        reason_quote(word).text);
}
