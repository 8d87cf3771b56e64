/* At start: applies the entries of the state file, as the stores did. */
#include "config/problem.h"
#include "config/state_file.h"
#include "events/lookup.h"
#include "pmda/agent.h"
#include "stat/control.h"
#include "stat/limits.h"
#include "stat/reconcile.h"

static void report(struct agent *agent, const struct state_entry *entry, const struct reason *why)
{
    AUTO_FREE char *sentence =
        alloc_format("%s was stored, and is dropped: %s", reason_quote(entry->name).text, why->text);

    problem_report(&agent->problems, agent->remember.path, entry->line, sentence);
}

static void restore_each(struct agent *agent, const struct vec *entries, enum state_kind kind,
                         int (*restore)(struct agent *agent, const struct state_entry *entry,
                                        struct reason *why))
{
    struct reason why;

    reconcile_begin_request(agent->collector);
    vec_for_each (const struct state_entry, entry, entries)
        if (entry->kind == kind && restore(agent, entry, &why) < 0)
            report(agent, entry, &why);
}

/* For a name in digits. */
static int check_process(const struct state_entry *entry, struct reason *why)
{
    struct process_stat stat;
    uint32_t pid;

    if (!text_to_u32(entry->name, &pid))
        return 0;
    if (pid > INT32_MAX || threads_stat((pid_t)pid, &stat) < 0)
        return reason_set(why, -ESRCH, "the process has exited");
    if (stat.start_time != entry->numbers[0])
        return reason_set(why, -ESRCH, "the process has exited, and another has its PID");
    return 0;
}

static int restore_hold(struct agent *agent, const struct state_entry *entry, struct reason *why)
{
    struct holds *holds = &agent->collector->holds;
    int error = check_process(entry, why);

    if (error == 0)
        error = collector_hold(agent->collector, entry->name, why);

    struct hold *hold = error == 0 ? holds_find(holds, entry->name) : NULL;
    if (!hold || hold->waits_until == 0)
        return error;
    hold->waits_until = MIN(hold->waits_until, entry->numbers[1]);
    if (hold->waits_until > clock_now())
        return 0;
    collector_release(agent->collector, entry->name, why);
    return reason_set(why, -ENOENT, "its cgroup is gone");
}

/* A hold that was dropped has its problem already. */
static int restore_began(struct agent *agent, const struct state_entry *entry, struct reason *why UNUSED)
{
    struct hold *hold = holds_find(&agent->collector->holds, entry->name);

    if (hold)
        hold->began = MIN(hold->began, entry->numbers[0]);
    return 0;
}

static bool is_multiplex(const struct state_entry *entry)
{
    return strcmp(entry->name, "multiplex") == 0 && entry->numbers[0] <= 1;
}

/* A key of the config that has been edited since the store wins. */
static int restore_setting(struct agent *agent, const struct state_entry *entry, struct reason *why)
{
    struct collector_settings *settings = &agent->collector->settings;

    if (is_multiplex(entry))
        settings->multiplex |= entry->numbers[0] == 1 && entry->numbers[1] == agent->config.multiplex;
    else if (strcmp(entry->name, "auto_enable") != 0 || entry->numbers[0] > UINT32_MAX)
        return reason_set(why, -EINVAL, "there is no such setting or value");
    else if (entry->numbers[1] == agent->config.lease_seconds)
        settings->lease_seconds = (uint32_t)entry->numbers[0];
    return 0;
}

/* It comes after the events, so that it keeps none of [start] from counting. */
static int restore_no_multiplex(struct agent *agent, const struct state_entry *entry, struct reason *why)
{
    if (!is_multiplex(entry) || entry->numbers[0] == 1 || entry->numbers[1] != agent->config.multiplex)
        return 0;
    return collector_set_multiplex(agent->collector, false, why);
}

void restore_holds_and_settings(struct agent *agent, const struct vec *entries)
{
    restore_each(agent, entries, STATE_HOLD, restore_hold);
    restore_each(agent, entries, STATE_BEGAN, restore_began);
    restore_each(agent, entries, STATE_SETTING, restore_setting);
}

static int find_event(struct agent *agent, const struct state_entry *entry, const struct event **event,
                      struct reason *why)
{
    *event = lookup_metric(agent->catalog, entry->name);
    return *event ? event_check(*event, why) : reason_set(why, -ENOENT, "it is no longer an event");
}

static int restore_event(struct agent *agent, const struct state_entry *entry, struct reason *why)
{
    const struct event *event;
    const int error = find_event(agent, entry, &event, why);

    return error < 0 ? error
                     : agent_enable_selection(agent, &(struct selection){.events = VEC_OF(event)}, true, why);
}

/* `by_number` leads to the sets that are there already. */
static void add_to_set(struct vec *sets, struct table *by_number, uint64_t number, const struct event *event)
{
    if (number == 0 || number > (uint64_t)EVENT_LIMIT * EVENT_OPERAND_LIMIT)
        return;
    if (!table_get(by_number, (size_t)number))
        table_put(by_number, (size_t)number, selection_add_set(sets));
    vec_include(table_get(by_number, (size_t)number), event);
}

/* In one step, so that they get the groups that they had. Returns false if that is refused. */
static bool restore_all_events(struct agent *agent, const struct vec *entries, struct vec *left_out)
{
    AUTO_CLEAR_SELECTION struct selection selection = {0};
    struct table groups = {0};
    struct table braces = {0};
    struct reason why;

    vec_for_each (const struct state_entry, entry, entries) {
        const struct event *event;

        if (entry->kind != STATE_EVENT)
            continue;
        if (find_event(agent, entry, &event, &why) < 0) {
            vec_append(left_out, entry);
            continue;
        }
        vec_include(&selection.events, event);
        add_to_set(&selection.groups, &groups, entry->numbers[0], event);
        add_to_set(&selection.braces, &braces, entry->numbers[1], event);
    }
    table_clear(&groups);
    table_clear(&braces);
    reconcile_begin_request(agent->collector);
    return agent_enable_selection(agent, &selection, true, &why) == 0;
}

static int restore_target(struct agent *agent, const struct state_entry *entry, struct reason *why)
{
    const int error = check_process(entry, why);

    return error < 0 ? error : agent_attach(agent, entry->name, ATTACH_RESTORED, why);
}

static bool restore_all_targets(struct agent *agent, const struct vec *entries, struct vec *left_out)
{
    AUTO_CLEAR struct vec words = {0};
    struct reason why;

    vec_for_each (const struct state_entry, entry, entries) {
        if (entry->kind == STATE_TARGET && check_process(entry, &why) < 0)
            vec_append(left_out, entry);
        else if (entry->kind == STATE_TARGET)
            vec_append(&words, entry->name);
    }

    AUTO_FREE char *list = text_join(&words, " ");
    reconcile_begin_request(agent->collector);
    return words.count == 0 || agent_attach(agent, list, ATTACH_RESTORED, &why) == 0;
}

static int restore_threshold(struct agent *agent, const struct state_entry *entry, struct reason *why)
{
    const struct event *event;
    const int error = find_event(agent, entry, &event, why);

    if (error < 0)
        return error;
    if (entry->numbers[0] > INT64_MAX)
        return reason_set(why, -EINVAL, "its threshold is too large");
    return agent_set_thresholds(agent, &VEC_OF(event), entry->numbers, true, why);
}

void restore_events(struct agent *agent, const struct vec *entries)
{
    AUTO_CLEAR struct vec left_out = {0};

    restore_each(agent, restore_all_events(agent, entries, &left_out) ? &left_out : entries, STATE_EVENT,
                 restore_event);
    restore_each(agent, entries, STATE_THRESHOLD, restore_threshold);
    restore_each(agent, entries, STATE_SETTING, restore_no_multiplex);
}

void restore_targets(struct agent *agent, const struct vec *entries)
{
    AUTO_CLEAR struct vec left_out = {0};

    restore_each(agent, restore_all_targets(agent, entries, &left_out) ? &left_out : entries, STATE_TARGET,
                 restore_target);
}
