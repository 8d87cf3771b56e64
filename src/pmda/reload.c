/* Applies the config file again. All that can fail comes before the first change. */
#include "config/problem.h"
#include "events/list.h"
#include "events/imported.h"
#include "events/redefine.h"
#include "events/table_index.h"
#include "pmda/agent.h"
#include "stat/control.h"
#include "stat/reconcile.h"

static int refuse_line(const struct config *config, int line, const char *sentence, struct reason *why)
{
    AUTO_FREE char *problem = problem_describe(config->path, line, sentence);

    return reason_set(why, -EINVAL, "%s", problem);
}

static int check_start_lines(const struct config *next, struct reason *why)
{
    vec_for_each (const struct start_line, line, &next->start_events)
        if (list_check_syntax(line->text, why) < 0)
            return refuse_line(next, line->number, why->text, why);
    return 0;
}

/* The counters that are open, and what the catalog has found, depend on these. */
static int check_keys(const struct config *present, const struct config *next, struct reason *why)
{
    if (next->uses_eventsets != present->uses_eventsets)
        return reason_set(why, -EOPNOTSUPP, "a new engine");
    if (next->attribution != present->attribution)
        return reason_set(why, -EOPNOTSUPP, "a new attribution");
    if (memcmp(next->cpus.bits, present->cpus.bits, sizeof(next->cpus.bits)) != 0)
        return reason_set(why, -EOPNOTSUPP, "a new list of cpus");
    return 0;
}

static int check_resolved(const struct config *next, const struct definitions *resolved, struct reason *why)
{
    vec_for_each (const struct definition, parsed, &next->definitions.all) {
        const struct definition *definition = definitions_by_name(resolved, parsed->name);

        if (!definition->broken)
            continue;

        AUTO_FREE char *sentence = config_explain_definition(definition, definition->refusal);
        return refuse_line(next, parsed->line, sentence, why);
    }
    return 0;
}

/* Resolving adds to a catalog, so the trial has one of its own. */
static int try_definitions(const struct agent *agent, const struct config *next, struct reason *why)
{
    AUTO_FREE_ITEMS struct vec reported_at_start = {0};
    struct catalog *catalog = agent_new_catalog(agent, &reported_at_start, &reported_at_start);
    struct definitions trial = {0};

    vec_for_each (const struct definition, definition, &next->definitions.all)
        definitions_insert(&trial, definition->name, definition->text, definition->line);
    resolve_definitions(&trial, catalog);

    int error = check_resolved(next, &trial, why);
    if (error == 0)
        error = redefine_check(&agent->config.definitions, &trial, why);
    definitions_clear(&trial);
    catalog_free(catalog);
    return error;
}

/* With another table, the same text may mean other events. */
static bool has_same_definitions(const struct agent *agent, const struct config *next)
{
    return redefine_is_same(&agent->config.definitions, &next->definitions) &&
           agent->tables_stamp == table_index_stamp(agent->catalog->tables);
}

static int check(const struct agent *agent, const struct config *next, struct reason *why)
{
    const struct definitions *present = &agent->config.definitions;
    int error = next->fault ? reason_set(why, -EINVAL, "%s", next->fault) : check_start_lines(next, why);

    if (error < 0)
        return error;
    error = has_same_definitions(agent, next) ? check_resolved(next, present, why)
                                              : try_definitions(agent, next, why);
    if (error == 0)
        error = check_keys(&agent->config, next, why);
    if (error == -EOPNOTSUPP)
        reason_set(why, error, "%s has %s, which takes a restart of pmcd", reason_quote(next->path).text,
                   why->text);
    return error;
}

static bool is_counted(const struct event *event, void *collector)
{
    return event->index != EVENT_UNKEPT &&
           (evsels_find_on(&((const struct collector *)collector)->evsels, event) ||
            collector_find_threshold(collector, event));
}

/* The event that has a retired one's name now. If that cannot count, it adds a problem and returns NULL. */
static const struct event *find_successor(struct agent *agent, const struct event *retired)
{
    const struct event *event = imported_lookup_metric(agent->catalog, retired->name);
    struct reason why;

    if (event && event_check(event, &why) == 0)
        return event;
    if (!event)
        reason_set(&why, 0, "%s is no longer an event", retired->name);
    vec_append(&agent->problems, alloc_format("after the reload, %s", why.text));
    return NULL;
}

static void hand_over_thresholds(struct agent *agent, const struct vec *retired)
{
    struct reason why;

    vec_for_each (const struct event, old, retired) {
        const struct threshold *threshold = collector_find_threshold(agent->collector, old);

        if (!threshold)
            continue;

        const uint64_t period = threshold->period;
        const struct event *event = threshold->is_stored ? find_successor(agent, old) : NULL;
        collector_set_thresholds(agent->collector, &VEC_OF(old), &(uint64_t){0}, &why);
        if (event && agent_set_thresholds(agent, &VEC_OF(event), &period, true, &why) < 0)
            vec_append(&agent->problems, alloc_text(why.text));
    }
}

/* What was on under a name's old meaning goes on under its new one, from 0. */
static void hand_over_events(struct agent *agent, const struct vec *retired)
{
    struct selection by_is_stored[2] = {0};
    struct reason why;

    vec_for_each (const struct event, old, retired) {
        const struct evsel *evsel = evsels_find_on(&agent->collector->evsels, old);
        const struct event *event = evsel && !evsel->leased ? find_successor(agent, old) : NULL;

        if (event)
            vec_append(&by_is_stored[evsel->is_stored].events, event);
    }
    collector_disable(agent->collector, retired);
    for (size_t is_stored = 0; is_stored < 2; is_stored++) {
        if (agent_enable_selection(agent, &by_is_stored[is_stored], is_stored, &why) < 0)
            vec_append(&agent->problems, alloc_format("names with a new meaning are off: %s", why.text));
        selection_clear(&by_is_stored[is_stored]);
    }
}

static void hand_over(struct agent *agent, const struct vec *retired)
{
    metrics_forget_events(agent->metrics);
    agent_note_new_names(agent);
    reconcile_begin_change(agent->collector);
    hand_over_events(agent, retired);
    hand_over_thresholds(agent, retired);
}

void agent_take_tables(struct agent *agent)
{
    AUTO_CLEAR struct vec retired = {0};

    imported_retire_changed(agent->catalog, &retired);
    hand_over(agent, &retired);
}

static void redefine(struct agent *agent)
{
    AUTO_CLEAR struct vec retired = {0};
    AUTO_CLEAR struct vec aliases = {0};

    agent->tables_stamp = table_index_stamp(agent->catalog->tables);
    agent_take_tables(agent);
    redefine_apply(&agent->config.definitions, agent->catalog, is_counted, agent->collector, &retired);
    vec_for_each (const struct event, event, &agent->catalog->events)
        if (event->is_alias && !event->is_retired)
            vec_append(&aliases, event);
    metrics_save_ids(agent->metrics, &aliases, true);
    hand_over(agent, &retired);
}

/* Leaves in `next` what the agent has no more use for. */
static void take_config(struct agent *agent, struct config *next)
{
    struct config old = agent->config;
    const bool keeps_definitions = has_same_definitions(agent, next);

    if (next->lease_seconds != old.lease_seconds)
        agent->collector->settings.lease_seconds = next->lease_seconds;
    grants_look_up(&next->grants, &old.grants);
    agent->config = *next;
    agent->config.cpu_files = old.cpu_files;
    old.cpu_files = next->cpu_files;
    if (keeps_definitions) {
        vec_for_each (const struct definition, parsed, &next->definitions.all)
            definitions_by_name(&old.definitions, parsed->name)->line = parsed->line;
        agent->config.definitions = old.definitions;
        old.definitions = next->definitions;
    } else {
        redefine(agent);
    }
    *next = old;
    agent_report_definitions(agent);
    access_forget_roles(&agent->access);
}

int agent_reload(struct agent *agent, struct reason *why)
{
    AUTO_FREE_ITEMS struct vec problems = {0};
    struct config next;

    agent_read_config(agent, &next, &problems);

    int error = check(agent, &next, why);
    reconcile_begin_change(agent->collector);
    if (error == 0 && next.multiplex != agent->config.multiplex)
        error = collector_set_multiplex(agent->collector, next.multiplex, why);
    if (error < 0) {
        config_clear(&next);
        return reason_set(why, error, "%s; nothing has changed", why->text);
    }

    vec_free_items(&agent->problems);
    vec_append_all(&agent->problems, &problems);
    problems.count = 0;
    text_append_copies(&agent->problems, &agent->lasting_problems);
    agent->logged_problems = 0;
    take_config(agent, &next);
    config_clear(&next);
    start_again(agent);
    return 0;
}
