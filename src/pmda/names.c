#include <fnmatch.h>

#include "events/name.h"
#include "pmda/requests.h"

/* pmdaTreeInsert() puts each name first, so this order lists them by the alphabet. */
static int compare_backwards(const void *a, const void *b)
{
    return strcmp((*(const struct event *const *)b)->name, (*(const struct event *const *)a)->name);
}

static void insert_event(struct agent *agent, const struct event *event)
{
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
        const struct metric metric = {event, scope};
        AUTO_FREE char *name = metrics_name(metric);

        if (metrics_has_scope(event, scope))
            pmdaTreeInsert(agent->tree, metrics_pmid(agent->metrics, metric), name);
    }
}

static pmdaNameSpace *listed_tree(struct agent *agent)
{
    AUTO_CLEAR struct vec listed = {0};

    if (agent->tree || pmdaTreeCreate(&agent->tree) < 0)
        return agent->tree;

    for (const struct fixed_metric *fixed = fixed_metrics; fixed < fixed_metrics + FIXED_COUNT; fixed++)
        pmdaTreeInsert(agent->tree, fixed_desc(agent, fixed).pmid, fixed->name);

    /* A leaf cannot be a folder too, and a config's alias keeps its name. */
    const bool hides_pmus = catalog_find(agent->catalog, "pmu") != NULL;
    vec_for_each (const struct event, event, &agent->catalog->events)
        if (event->listed && !(hides_pmus && text_after(event->name, NAME_OF_PMUS)))
            vec_append(&listed, event);
    vec_sort(&listed, compare_backwards);
    vec_for_each (const struct event, event, &listed)
        insert_event(agent, event);

    pmdaTreeRebuildHash(agent->tree, pmdaTreeSize(agent->tree));
    return agent->tree;
}

int names_to_pmid(struct agent *agent, const char *name, pmID *pmid)
{
    const struct metric metric = metrics_by_name(agent->metrics, name);

    if (!metric.event)
        return pmdaTreePMID(listed_tree(agent), name, pmid);
    *pmid = metrics_pmid(agent->metrics, metric);
    return 0;
}

/* libpcp frees a list of names as one block. */
static int list_one_name(struct metric metric, char ***names)
{
    AUTO_FREE char *name = metrics_name(metric);
    const size_t size = strlen(name) + 1;

    *names = alloc_array(1, sizeof(char *) + size);
    (*names)[0] = memcpy(*names + 1, name, size);
    return 1;
}

int names_of_pmid(struct agent *agent, pmID pmid, char ***names)
{
    const struct metric metric = metrics_by_pmid(agent->metrics, pmid);

    return metric.event ? list_one_name(metric, names) : pmdaTreeName(listed_tree(agent), pmid, names);
}

int names_below(struct agent *agent, const char *name, int traverse, char ***names, int **statuses)
{
    *names = NULL;
    *statuses = NULL;

    const int count = pmdaTreeChildren(listed_tree(agent), name, traverse, names, statuses);
    if (count != PM_ERR_NAME)
        return count;

    const struct metric unlisted = metrics_by_name(agent->metrics, name);
    /* The pmns file has these folders, so they exist even with nothing in them. */
    if (!unlisted.event)
        return fnmatch(NAME_OF_SCOPES, name, FNM_EXTMATCH) == 0 ? 0 : PM_ERR_NAME;
    if (!traverse)
        return 0;
    *statuses = ALLOC(int, PMNS_LEAF_STATUS);
    return list_one_name(unlisted, names);
}
