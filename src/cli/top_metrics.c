#include "cli/events.h"
#include "cli/top.h"

static struct metric *find_first(const struct top *top, const struct vec *names, const char *const *wanted)
{
    for (; *wanted; wanted++)
        vec_for_each (const char, name, names)
            if (strcmp(name, *wanted) == 0)
                return source_find("%s.%s", top->scope, name);
    return NULL;
}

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

/* For a reader or an archive. `refusal` says why the events could not be turned on. */
static void choose_among(struct top *top, const struct vec *names, const char *refusal)
{
    AUTO_FREE char *list =
        alloc_text(top->command->events ? top->command->events : "task-clock TOT_CYC cycles");
    AUTO_CLEAR struct vec words = {0};

    text_split(list, &words);
    vec_for_each (const char, word, &words) {
        const char *name = match_event(names, word);

        if (name && (top->command->events || top->events.count == 0))
            vec_append(&top->events, alloc_text(name));
        else if (!name && top->command->events)
            output_fail("%s is not being counted, and %s", reason_quote(word).text, refusal);
    }
    for (size_t i = 0; i < names->count && top->events.count == 0; i++)
        if (source_find("%s.%s", top->scope, (const char *)names->items[i]))
            vec_append(&top->events, alloc_text(names->items[i]));
    if (top->events.count == 0)
        output_fail("no event is being counted for %s, and %s", top->scope, refusal);
}

/* What an administrator has attached comes first. On a machine with none of the usual ones, all are shown. */
static void attach_cgroups(const struct top *top)
{
    for (const char *const *list = (const char *const[]){"services containers jobs", "/**/*", NULL}; *list;
         list++) {
        AUTO_FREE_ITEMS struct vec cgroups = {0};

        source_instances(top->state.text, false, &cgroups);
        if (cgroups.count == 0)
            source_store("papi.client.attach", *list);
    }
}

static void choose_events(struct top *top)
{
    AUTO_FREE_ITEMS struct vec names = {0};
    struct reason why = {"an archive has only what was recorded"};
    const char *list = top->command->events ? top->command->events : "task-clock";
    const int error = source_is_archive() ? PM_ERR_PERMISSION : events_try_enable(list, &why);

    if (source_is_archive() && !top->command->cgroups)
        reason_set(&why, 0, "%s; the pmlogconf group hwpapi/processes records every process", why.text);
    if (error == PM_ERR_PERMISSION) {
        events_list_on(top->scope, &names);
        choose_among(top, &names, why.text);
    } else if (error < 0) {
        output_fail("%s", why.text);
    } else {
        events_list_own(&top->events);
        events_try_enable("ipc", &top->no_ipc);
        events_list_own(&names);
        if (top->command->cgroups)
            attach_cgroups(top);
        else
            source_store("papi.client.attach", "processes");
    }
    top->instructions = find_first(top, &names, events_instructions);
    top->cycles = find_first(top, &names, events_cycles);
    if (!*top->no_ipc.text && (!top->instructions || !top->cycles))
        reason_set(&top->no_ipc, 0, "the group ipc is not being counted");
}

void top_choose_metrics(struct top *top)
{
    AUTO_CLEAR struct vec of_state = {0};

    top->scope = top->command->cgroups ? "papi.cgroup" : "papi.perproc";
    top->state = top->command->cgroups
                     ? state_open("papi.attached.cgroup_code", "papi.attached.cgroups", &of_state)
                     : state_open("papi.attached.perproc_code", "papi.attached.perproc", &of_state);
    /* The agent is asked for thousands of sentences only when one is needed. */
    if (top->state.code && !source_is_archive())
        vec_remove(&of_state, top->state.text);
    choose_events(top);
    if (top->events.count == 0 || top->events.count > COLUMN_LIMIT)
        output_fail("-e names %zu events, and top shows 1 to %d", top->events.count, COLUMN_LIMIT);
    vec_for_each (const char, name, &top->events) {
        const struct metric *metric = source_find("%s.%s", top->scope, name);

        if (!metric)
            output_fail("%s belongs to the whole machine, so no process or cgroup has a count of it", name);
        vec_append(&top->metrics, metric);
    }
    vec_append(&top->metrics, top->instructions);
    vec_append(&top->metrics, top->cycles);
    vec_append_all(&top->metrics, &of_state);
}
