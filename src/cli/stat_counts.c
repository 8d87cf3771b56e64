#include "cli/stat_counts.h"

#include "cli/answers.h"
#include "cli/events.h"
#include "cli/proc.h"
#include "cli/store.h"

/* The agent opens many counters between requests. */
#define OPENING_LIMIT (10 * SECOND)

static void add_threads(struct stat_counts *counts)
{
    query_open(&counts->of_threads, SCOPE_PERTHREAD, &counts->metrics);
    vec_remove(&counts->metrics, counts->of_threads.state.text);
    vec_for_each (const struct column, column, &counts->query.columns) {
        struct column *added =
            column->is_of_machine ? NULL : query_add(&counts->of_threads, column->event, false);

        if (added)
            added->is_hidden = column->is_hidden;
    }
    if (counts->of_threads.columns.count == 0)
        output_fail("these events belong to the whole machine, so no thread has a count of them");
}

/* Since Sapphire Rapids, the register that has the first level of top-down has the second too. */
static bool has_free_second_level(struct stat_counts *counts)
{
    AUTO_FREE_ITEMS struct vec unused = {0};
    double of_first, of_second, of_stalls;

    events_describe_group("topdown", &unused, &of_first);
    events_describe_group("topdown2", &counts->deeper, &of_second);
    events_describe_group("memory_stalls", &counts->deeper, &of_stalls);
    return of_second == of_first && of_first > 0;
}

/* Appends those that the user has named, or the default ones. As in perf, -M gets the PMU to itself. */
static void enable_events(struct stat_counts *counts, const struct command *command, struct vec *names)
{
    store_or_fail("papi.client.enable", command->events ? command->events : "task-clock os");
    source_need_this_machine();

    const bool goes_deeper = has_free_second_level(counts);
    if (!command->events && !command->metrics && events_try_enable("ipc", &counts->left_out) == 0) {
        events_try_enable("branch", &(struct reason){""});
        events_try_enable(goes_deeper ? "topdown2" : "topdown", &counts->left_out);
    }
    events_list_own(names);
    if (names->count == 0)
        output_fail("-e names no event");
}

static struct column *add_column(struct stat_counts *counts, const char *event)
{
    struct column *column = query_add(&counts->query, event, true);

    if (!column)
        output_fail("the agent no longer has the event %s", event);
    return column;
}

static void add_for_metrics(struct stat_counts *counts, const struct command *command,
                            const struct vec *names)
{
    AUTO_FREE_ITEMS struct vec events = {0};

    plan_list_events(&counts->plan, &events);
    plan_enable(&counts->plan);
    vec_for_each (const char, event, &events)
        if (!events_find(names, event))
            add_column(counts, event)->is_hidden = command->print_interval > 0 || command->threads;
}

void stat_counts_enable(struct stat_counts *counts, const struct command *command,
                        const struct target *target)
{
    const char *clock = formula_named(answer_forms[ANSWER_CPUS].name)->above;
    const enum scope scope = target->form == OF_MACHINE  ? SCOPE_SYSTEM
                             : target->form == OF_CGROUP ? SCOPE_CGROUP
                                                         : SCOPE_PROCESS;
    AUTO_FREE_ITEMS struct vec names = {0};
    struct reason why;

    if (scope == SCOPE_SYSTEM && source_is_confined())
        output_fail("you may measure only your own work; give a command, -p PID or -G JOB");
    *counts = (struct stat_counts){.target = target};
    plan_choose(&counts->plan, command->metrics, scope, command->window);
    enable_events(counts, command, &names);
    query_open(&counts->query, scope, &counts->metrics);
    vec_for_each (const char, name, &names)
        add_column(counts, name);
    add_for_metrics(counts, command, &names);
    /* Whether the target mostly waits must not depend on the list. */
    if (!query_find(&counts->query, clock) && events_try_enable(clock, &why) == 0)
        query_add(&counts->query, clock, false)->is_hidden = true;
    if (scope == SCOPE_CGROUP)
        query_add_times(&counts->query);
    if (scope == SCOPE_SYSTEM ||
        (scope == SCOPE_CGROUP && strcmp(target->cgroup, "/") == 0 && !source_is_user()))
        vec_append(&counts->metrics, counts->idle = source_need("papi.attached.idle_time"));
    if (command->threads)
        add_threads(counts);
}

/* In another PID namespace the agent would count some other process. */
static int check_same_process(const struct stat_counts *counts, pid_t pid, struct reason *why)
{
    AUTO_FREE char *seen = NULL;
    AUTO_FREE char *escaped = proc_command(proc_number_of(pid));
    AUTO_FREE char *expected = alloc_format("%06d %s", pid, escaped ? escaped : "");

    if (escaped && pmNameInDom(counts->query.state.code->desc.indom, pid, &seen) >= 0 &&
        strcmp(seen, expected) == 0)
        return 0;
    if (target_is_gone(counts->target))
        return reason_set(why, -ESRCH, "process %d has exited", pid);
    return reason_set(why, -ESRCH,
                      "the agent does not see this program's PIDs; run it in the agent's PID namespace");
}

static int attach_process(struct stat_counts *counts, pid_t pid, struct reason *why)
{
    AUTO_FREE char *words = alloc_format("%d", pid);

    if (counts->of_threads.fetched)
        alloc_append(&words, " threads:%d", pid);

    const int error = store_try("papi.client.attach", words, why);
    counts->id = pid;
    return error < 0 && (error != -ESRCH || source_is_user()) ? error : check_same_process(counts, pid, why);
}

/* Among many thousands, the agent may find it only after the store. */
static int attach_cgroup(struct stat_counts *counts, uint64_t end, struct reason *why)
{
    const char *name = counts->target->cgroup;
    const int error = store_try("papi.client.attach", name, why);

    if (error < 0)
        return error;
    while ((counts->id = pmLookupInDom(counts->query.state.code->desc.indom, name)) < 0) {
        if (clock_now() > end || target_is_gone(counts->target))
            return reason_set(why, -ENOENT,
                              "the agent does not count %s: it is gone, or pcp papi status says why", name);
        usleep(10000);
    }
    return 0;
}

static bool is_opening(const struct stat_counts *counts)
{
    AUTO_FREE_RESULT pmResult *result = source_fetch(&VEC_OF(counts->query.state.code));

    return result_number(result, counts->query.state.code, counts->id) == STATE_OPENING;
}

int stat_counts_attach(struct stat_counts *counts, pid_t pid, struct reason *why)
{
    const uint64_t end = clock_now() + OPENING_LIMIT;

    if (counts->target->form == OF_MACHINE)
        return 0;

    const int error = counts->target->form == OF_CGROUP ? attach_cgroup(counts, end, why)
                                                        : attach_process(counts, pid, why);
    if (error < 0)
        return error;
    source_only_instances(counts->query.state.code, &counts->id, 1);
    while (is_opening(counts) && clock_now() < end)
        usleep(10000);
    return 0;
}

void stat_counts_close(struct stat_counts *counts)
{
    query_close(&counts->of_threads);
    query_close(&counts->query);
    vec_clear(&counts->metrics);
    vec_free_items(&counts->deeper);
    plan_close(&counts->plan);
}
