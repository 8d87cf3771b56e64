#include "pmda/restore.h"

#include "config/problem.h"
#include "config/state_file.h"
#include "events/imported.h"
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

static void restore_each(struct agent *agent, enum state_kind kind,
                         int (*restore)(struct agent *agent, const struct state_entry *entry,
                                        struct reason *why))
{
    struct reason why;

    vec_for_each (const struct state_entry, entry, &agent->start.remembered)
        if (entry->kind == kind && restore(agent, entry, &why) < 0)
            report(agent, entry, &why);
}

/* For a name in digits, and for threads:PID. */
static int check_process(const struct state_entry *entry, struct reason *why)
{
    struct process_stat stat;
    const char *of_threads = entry->kind == STATE_TARGET ? text_after(entry->name, THREADS_OF) : NULL;
    uint32_t pid;

    if (!text_to_u32(of_threads ? of_threads : entry->name, &pid))
        return 0;
    if (pid > INT32_MAX || threads_stat((pid_t)pid, &stat) < 0)
        return reason_set(why, -ESRCH, "the process has exited");
    if (stat.start_time != entry->numbers[0])
        return reason_set(why, -ESRCH, "the process has exited, and another has its PID");
    return 0;
}

static int restore_hold(struct agent *agent, const struct state_entry *entry, struct reason *why)
{
    const int error = check_process(entry, why);

    return error < 0 ? error : holds_add(&agent->collector->holds, entry->name, &agent->collector->env, why);
}

/* Where the search for its cgroup is not over, it ends by itself afterwards. */
static int restore_wait(struct agent *agent, const struct state_entry *entry, struct reason *why)
{
    struct holds *holds = &agent->collector->holds;
    struct hold *hold = holds_find(holds, entry->name);

    if (!hold || hold->waits_until == 0)
        return 0;
    hold->waits_until = MIN(hold->waits_until, entry->numbers[1]);
    if (hold->waits_until > clock_now() || !holds_have_seen_all(holds))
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

void restore_holds_and_settings(struct agent *agent, UNUSED const struct step *step)
{
    restore_each(agent, STATE_HOLD, restore_hold);
    reconcile_apply_holds(agent->collector);
    restore_each(agent, STATE_HOLD, restore_wait);
    restore_each(agent, STATE_BEGAN, restore_began);
    restore_each(agent, STATE_SETTING, restore_setting);
}

static int find_event(struct agent *agent, const struct state_entry *entry, const struct event **event,
                      struct reason *why)
{
    *event = imported_lookup_metric(agent->catalog, entry->name);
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
    return agent_enable_selection(agent, &selection, true, &why) == 0;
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

static void restore_entry(struct agent *agent, const struct step *step)
{
    const struct state_entry *entry = step->item;
    int (*const restore)(struct agent *, const struct state_entry *, struct reason *) =
        entry->kind == STATE_EVENT       ? restore_event
        : entry->kind == STATE_THRESHOLD ? restore_threshold
                                         : restore_no_multiplex;
    struct reason why;

    if (restore(agent, entry, &why) < 0)
        report(agent, entry, &why);
}

static void push_each(struct agent *agent, const struct vec *entries, enum state_kind kind)
{
    for (size_t i = entries->count; i-- > 0;)
        if (((const struct state_entry *)entries->items[i])->kind == kind)
            steps_push(&agent->start, (struct step){.take = restore_entry, .item = entries->items[i]});
}

void restore_events(struct agent *agent, UNUSED const struct step *step)
{
    const struct vec *entries = &agent->start.remembered;
    AUTO_CLEAR struct vec left_out = {0};

    push_each(agent, entries, STATE_SETTING);
    push_each(agent, entries, STATE_THRESHOLD);
    push_each(agent, restore_all_events(agent, entries, &left_out) ? &left_out : entries, STATE_EVENT);
}

/* A list that is refused is halved, so that one bad word among thousands takes few steps. */
static void attach_some(struct agent *agent, const struct step *step)
{
    const struct state_entry *const *entries = (const struct state_entry *const *)agent->start.targets.items;
    const size_t middle = (step->first + step->end) / 2;
    AUTO_CLEAR struct vec words = {0};
    struct reason why;

    for (size_t i = step->first; i < step->end; i++)
        vec_append(&words, entries[i]->name);

    AUTO_FREE char *list = text_join(&words, " ");
    if (collector_attach(agent->collector, list, ASKER_STORE, false, NULL, &why) == 0)
        return;
    if (words.count == 1) {
        report(agent, entries[step->first], &why);
        return;
    }
    steps_push(&agent->start, (struct step){attach_some, NULL, middle, step->end});
    steps_push(&agent->start, (struct step){attach_some, NULL, step->first, middle});
}

void restore_targets(struct agent *agent, UNUSED const struct step *step)
{
    struct vec *targets = &agent->start.targets;
    struct reason why;

    vec_for_each (const struct state_entry, entry, &agent->start.remembered) {
        if (entry->kind == STATE_TARGET && check_process(entry, &why) < 0)
            report(agent, entry, &why);
        else if (entry->kind == STATE_TARGET)
            vec_append(targets, entry);
    }
    if (targets->count > 0)
        attach_some(agent, &(struct step){.end = targets->count});
}
