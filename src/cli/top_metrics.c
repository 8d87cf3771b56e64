#include "cli/answers.h"
#include "cli/events.h"
#include "cli/store.h"
#include "cli/top.h"

enum {
    EVENT_LIMIT = 32
};

/* Without the agent to ask, a word stands for the event whose name or label reads the same. */
static const char *match_event(const struct vec *names, const char *word)
{
    AUTO_FREE char *wanted = events_simplify(word);

    vec_for_each (const char, name, names) {
        AUTO_FREE char *label = events_label(name);
        AUTO_FREE char *simple_label = events_simplify(label);
        AUTO_FREE char *simple_name = events_simplify(name);

        if (strcmp(wanted, simple_label) == 0 || strcmp(wanted, simple_name) == 0)
            return name;
    }
    return NULL;
}

static bool include_operand(struct vec *events, const struct vec *names, const char *operand)
{
    vec_for_each (const char, name, names) {
        if (events_are_one(operand, name)) {
            events_include(events, name);
            return true;
        }
    }
    return false;
}

/* The same for a group: ipc is the name of a formula, and the counters of the others start with theirs. */
static bool match_group(struct vec *events, const struct vec *names, const char *word)
{
    AUTO_FREE char *prefix = alloc_format("%s_", strcasecmp(word, "memory_stalls") == 0 ? "stalled" : word);
    bool has_any = false;

    for (const struct formula *formula = formulas; formula->name; formula++) {
        const bool is_named = strcasecmp(formula->name, word) == 0;
        AUTO_CLEAR struct vec operands = {0};

        formula_list_events(formula, &operands);
        if (!formula->below || (!is_named && !text_after(operands.items[0], prefix)))
            continue;
        /* The slots come before their shares. */
        if (text_after(formula->below, prefix) || formula->fraction)
            include_operand(events, names, formula->below);
        has_any = include_operand(events, names, operands.items[0]) || has_any;
        for (size_t i = 1; i < operands.count && (is_named || formula->fraction); i++)
            include_operand(events, names, operands.items[i]);
    }
    return has_any;
}

/* An archive also names events that were never on. */
static void choose_default(const struct top *top, const struct vec *names, struct vec *events)
{
    const char *prefix = scope_prefix(top->query.scope);
    AUTO_FREE_ITEMS struct vec in_order = {0};
    AUTO_CLEAR struct vec metrics = {0};

    include_operand(&in_order, names, formula_named(answer_forms[ANSWER_CPUS].name)->above);
    include_operand(&in_order, names, formula_named(answer_forms[ANSWER_IPC].name)->below);
    text_append_copies(&in_order, names);
    vec_for_each (const char, name, &in_order)
        if (source_find("%s%s", prefix, name))
            vec_append(&metrics, source_find("%s%s", prefix, name));

    const struct metric *first = source_is_archive() ? source_first_with_value(&metrics)
                                 : metrics.count > 0 ? metrics.items[0]
                                                     : NULL;
    if (first)
        events_include(events, first->name + strlen(prefix));
}

/* For a reader or an archive. `refusal` says why the events could not be turned on. */
static void choose_among(const struct top *top, const struct vec *names, const char *refusal,
                         struct vec *events)
{
    AUTO_FREE char *list = alloc_text(top->command->events ? top->command->events : "");
    AUTO_CLEAR struct vec words = {0};

    text_split(list, &words);
    vec_for_each (const char, word, &words) {
        const char *name = match_event(names, word);

        if (name)
            events_include(events, name);
        else if (!match_group(events, names, word))
            output_fail("%s is not being counted, and %s", reason_quote(word).text, refusal);
    }
    if (words.count == 0)
        choose_default(top, names, events);
    if (events->count == 0)
        output_fail("no event is being counted for %s, and %s",
                    top->command->cgroups ? "cgroups" : "processes", refusal);
}

/* What an administrator has attached comes first. On a machine with none of the usual ones, all are shown. */
static void attach_cgroups(const struct top *top)
{
    for (const char *const *list = (const char *const[]){"services containers jobs", "/**/*", NULL}; *list;
         list++) {
        AUTO_FREE_ITEMS struct vec cgroups = {0};

        source_instances(top->query.state.text, &cgroups);
        if (cgroups.count == 0)
            store_or_fail("papi.client.attach", *list);
    }
}

static void attach(const struct top *top)
{
    AUTO_FREE char *word =
        top->command->threads ? alloc_format("threads:%d", top->target.pid) : alloc_text("processes");

    /* A user gets the jobs that are attached already. */
    if (top->command->cgroups && !source_is_user())
        attach_cgroups(top);
    else if (!top->command->cgroups)
        store_or_fail("papi.client.attach", word);
}

/* A reader would otherwise wait for rows that never come. */
static void check_threads_are_shown(const struct top *top, const char *refusal)
{
    AUTO_FREE_RESULT pmResult *result = source_fetch(&VEC_OF(top->query.pid));

    if (isnan(result_number(result, top->query.pid, top->target.pid)))
        output_fail("the threads of process %d are not being counted, and %s", top->target.pid, refusal);
}

/* Appends the events to show, and the names of all that are counted. */
static void choose_events(struct top *top, struct vec *events, struct vec *names)
{
    struct reason why = {"an archive has only what was recorded"};
    const char *list = top->command->events ? top->command->events : "task-clock";
    const int error = source_is_archive() ? PM_ERR_PERMISSION : events_try_enable(list, &why);

    if (source_is_archive() && !top->command->cgroups)
        reason_set(&why, 0, "%s; the pmlogconf group hwpapi/processes records every process", why.text);
    if (error == PM_ERR_PERMISSION && top->command->threads && !source_is_archive())
        check_threads_are_shown(top, why.text);
    if (error == PM_ERR_PERMISSION) {
        events_list_on(top->command->cgroups   ? "papi.cgroup"
                       : top->command->threads ? "papi.perthread"
                                               : "papi.perproc",
                       names);
        choose_among(top, names, why.text, events);
        plan_keep_counted(&top->plan, names, why.text);
    } else if (error < 0) {
        output_fail("%s", why.text);
    } else {
        events_list_own(events);
        plan_enable(&top->plan);
        events_try_enable("ipc", &top->no_ipc);
        events_list_own(names);
        attach(top);
    }
}

static void add_hidden(struct top *top, const char *event)
{
    struct column *column = query_find(&top->query, event) ? NULL : query_add(&top->query, event, false);

    if (column)
        column->is_hidden = true;
}

static void add_for_metrics(struct top *top, const struct vec *names)
{
    AUTO_FREE_ITEMS struct vec events = {0};

    plan_list_events(&top->plan, &events);
    vec_for_each (const char, event, &events)
        add_hidden(top, events_find(names, event) ? events_find(names, event) : event);
}

static void add_for_ipc(struct top *top, const struct vec *names)
{
    const struct formula *ipc = formula_named(answer_forms[ANSWER_IPC].name);
    AUTO_FREE_ITEMS struct vec operands = {0};

    if (!include_operand(&operands, names, ipc->above) || !include_operand(&operands, names, ipc->below))
        reason_set(&top->no_ipc, 0, "%s",
                   *top->no_ipc.text ? top->no_ipc.text : "the group ipc is not being counted");
    vec_for_each (const char, operand, &operands)
        add_hidden(top, operand);
}

void top_choose_metrics(struct top *top)
{
    AUTO_FREE_ITEMS struct vec events = {0};
    AUTO_FREE_ITEMS struct vec names = {0};

    query_open(&top->query,
               top->command->cgroups   ? SCOPE_CGROUP
               : top->command->threads ? SCOPE_PERTHREAD
                                       : SCOPE_PERPROC,
               &top->metrics);
    query_open(&top->machine_query, SCOPE_SYSTEM, &top->metrics);
    /* top.c asks for the sentences when it needs one. */
    if (top->query.state.code && !source_is_archive())
        vec_remove(&top->metrics, top->query.state.text);
    plan_choose(&top->plan, top->command->metrics, top->query.scope, top->command->window);
    choose_events(top, &events, &names);

    size_t shown = 0;
    vec_for_each (const char, event, &events)
        shown += event_index == 0 || !events_is_of_fraction(event);
    if (shown == 0 || shown > EVENT_LIMIT)
        output_fail("-e names %zu events, and top shows 1 to %d", shown, EVENT_LIMIT);
    vec_for_each (const char, event, &events)
        if (!query_add(&top->query, event, false))
            output_fail("%s belongs to the whole machine, so no process or cgroup has a count of it", event);
    add_for_ipc(top, &names);
    add_for_metrics(top, &names);
    if (!top->command->cgroups || source_is_confined())
        return;
    vec_for_each (const struct column, column, &top->query.columns)
        query_add(&top->machine_query, column->event, false);
    vec_append(&top->metrics, top->idle = source_find("papi.attached.idle_time"));
}
