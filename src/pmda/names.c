#include "events/table_index.h"
#include "pmda/requests.h"

/* pmdaTreeInsert() puts each name first, so this order lists them by the alphabet. */
static int compare_backwards(const void *a, const void *b)
{
    return strcmp((*(const struct event *const *)b)->name, (*(const struct event *const *)a)->name);
}

/* A leaf cannot be a folder too. The events in that folder then work, but are not listed. */
static bool is_below_leaf(const struct catalog *catalog, const struct event *event)
{
    const char *dot = strchr(event->name, '.');
    AUTO_FREE char *folder = dot ? alloc_format("%.*s", (int)(dot - event->name), event->name) : NULL;

    return folder && catalog_find(catalog, folder);
}

/* The totals of the events, or else their coverage. */
static void insert_events(struct agent *agent, pmdaNameSpace *tree, struct vec *events, bool totals)
{
    vec_sort(events, compare_backwards);
    vec_for_each (const struct event, event, events) {
        if (is_below_leaf(agent->catalog, event))
            continue;
        for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
            if ((scopes[scope].measure == MEASURE_TOTAL) != totals || !scopes_have(scope, event))
                continue;

            const struct metric metric = {event, scope};
            AUTO_FREE char *name = metrics_name(metric);
            pmdaTreeInsert(tree, metrics_pmid(agent->metrics, metric), name);
        }
    }
}

/* PCP's tools take an empty folder for a broken metric, so one that has nothing else has this event. */
static void append_example(const struct agent *agent, struct vec *events)
{
    const struct event *event = catalog_find(agent->catalog, "perf.TASK.CLOCK");

    vec_for_each (const struct event, other, events)
        if (event_follows_tasks(other))
            return;
    if (event)
        vec_append(events, event);
}

/* Only readers may know which they are. */
static void list_enabled(const struct agent *agent, struct vec *events)
{
    vec_for_each (const struct evsel, evsel, &agent->collector->evlist.evsels) {
        if (agent->client->role < ROLE_READER || evsel->is_private || evsel->named->is_retired)
            continue;
        vec_append(events, evsel->named);
        if (evsel->event != evsel->named)
            vec_append(events, evsel->event);
    }
    append_example(agent, events);
}

static pmdaNameSpace *listed_tree(struct agent *agent)
{
    AUTO_CLEAR struct vec listed = {0};

    if (agent->tree || pmdaTreeCreate(&agent->tree) < 0)
        return agent->tree;

    for (const struct fixed_metric *fixed = fixed_metrics; fixed < fixed_metrics + FIXED_COUNT; fixed++)
        pmdaTreeInsert(agent->tree, fixed_desc(agent, fixed).pmid, fixed->name);
    vec_for_each (const struct event, event, &agent->catalog->events)
        if (event->listed)
            vec_append(&listed, event);
    insert_events(agent, agent->tree, &listed, true);
    listed.count = 0;
    append_example(agent, &listed);
    insert_events(agent, agent->tree, &listed, false);
    pmdaTreeRebuildHash(agent->tree, pmdaTreeSize(agent->tree));
    return agent->tree;
}

/* With every event it would double the names, and pmlogger fails above about 16,000. NULL if it is empty. */
static pmdaNameSpace *coverage_tree(struct agent *agent)
{
    AUTO_CLEAR struct vec events = {0};

    if (agent->coverage_tree && agent->coverage_version == agent->collector->version)
        return agent->coverage_tree;
    if (agent->coverage_tree)
        pmdaTreeRelease(agent->coverage_tree);
    agent->coverage_tree = NULL;
    agent->coverage_version = agent->collector->version;
    list_enabled(agent, &events);
    if (events.count > 0 && pmdaTreeCreate(&agent->coverage_tree) >= 0)
        insert_events(agent, agent->coverage_tree, &events, false);
    return agent->coverage_tree;
}

/* Whether it is the name of that selection, below a scope of totals. */
static bool is_selection(const char *name, const char *selection)
{
    const enum scope scope = scope_of_name(name);

    return scope < SCOPE_COUNT && scopes[scope].measure == MEASURE_TOTAL &&
           strcmp(name + strlen(scope_prefix(scope)), selection) == 0;
}

int names_to_pmid(struct agent *agent, const char *name, pmID *pmid)
{
    if (is_selection(name, SCOPE_ENABLED) || is_selection(name, SCOPE_DISTINCT))
        return PM_ERR_NONLEAF;

    const struct metric metric = metrics_by_name(agent->metrics, name);

    if (!metric.event)
        return pmdaTreePMID(listed_tree(agent), name, pmid);
    *pmid = metrics_pmid(agent->metrics, metric);
    return 0;
}

/* libpcp frees a list of names as one block. */
static int pack_names(const struct vec *texts, char ***names)
{
    size_t size = 0;

    vec_for_each (const char, text, texts)
        size += sizeof(char *) + strlen(text) + 1;
    *names = alloc_array(1, MAX(size, 1));

    char *next = (char *)(*names + texts->count);
    vec_for_each (const char, text, texts) {
        (*names)[text_index] = next;
        next = stpcpy(next, text) + 1;
    }
    return (int)texts->count;
}

static int list_one_name(struct metric metric, char ***names)
{
    AUTO_FREE char *name = metrics_name(metric);

    return pack_names(&VEC_OF(name), names);
}

/* The metrics of -M need these from an archive. With no table they would only make each sample larger. */
static void append_machine(const struct agent *agent, enum scope scope, struct vec *texts)
{
    if ((scope == SCOPE_CGROUP || scope == SCOPE_PERPROC || scope == SCOPE_PERTHREAD) &&
        table_index_stamp(agent->catalog->tables) != 0)
        for (enum fixed id = MACHINE_MODEL; id <= MACHINE_HAS_PMEM; id++)
            vec_append(texts, alloc_text(fixed_metrics[id].name));
}

/*
 * A selection is no folder: a walk of it gives names of the scope itself. So pmlogger can follow what is on,
 * and records it under the usual names.
 */
static int list_selection(const struct agent *agent, const char *name, char ***names)
{
    const enum scope scope = scope_of_name(name);
    AUTO_CLEAR struct vec events = {0};
    AUTO_FREE_ITEMS struct vec texts = {0};

    if (is_selection(name, SCOPE_ENABLED)) {
        list_enabled(agent, &events);
    } else {
        vec_for_each (const struct event, event, &agent->catalog->events)
            if (event->listed && !event->is_synonym && !event->same_as)
                vec_append(&events, event);
    }
    vec_for_each (const struct event, event, &events)
        if (scopes_have(scope, event))
            vec_append(&texts, metrics_name((struct metric){event, scope}));
    if (is_selection(name, SCOPE_ENABLED))
        append_machine(agent, scope, &texts);
    return pack_names(&texts, names);
}

int names_of_pmid(struct agent *agent, pmID pmid, char ***names)
{
    const struct metric metric = metrics_by_pmid(agent->metrics, pmid);

    return metric.event ? list_one_name(metric, names) : pmdaTreeName(listed_tree(agent), pmid, names);
}

int names_below(struct agent *agent, enum role role, const char *name, int traverse, char ***names,
                int **statuses)
{
    *names = NULL;
    *statuses = NULL;
    agent->client->knows_names = true;
    if (traverse && (is_selection(name, SCOPE_ENABLED) || is_selection(name, SCOPE_DISTINCT)))
        return list_selection(agent, name, names);

    /* Only readers may know which events are on. */
    pmdaNameSpace *tree =
        role >= ROLE_READER && text_after(name, "papi.coverage") ? coverage_tree(agent) : listed_tree(agent);
    const int count = tree ? pmdaTreeChildren(tree, name, traverse, names, statuses) : PM_ERR_NAME;
    if (count != PM_ERR_NAME)
        return count;

    const struct metric unlisted = metrics_by_name(agent->metrics, name);
    /* The pmns file has these folders, so they exist even with nothing in them. */
    if (!unlisted.event)
        return scopes_is_folder(name) ? 0 : PM_ERR_NAME;
    if (!traverse)
        return 0;
    *statuses = ALLOC(int, PMNS_LEAF_STATUS);
    return list_one_name(unlisted, names);
}
