#include <math.h>

#include "pmda/client_stores.h"
#include "pmda/requests.h"
#include "stat/aggr.h"
#include "stat/control.h"
#include "stat/reconcile.h"

/* pminfo fetches a whole subtree in batches. The last may be small, and must start no event either. */
#define BATCH_GAP SECOND

/* In one fetch. pmcd and the agent take about a second and 100 MB for that many. */
enum {
    VALUE_LIMIT = 1 << 20
};

/* Returns why the events that are off did not start, or 0. */
static int auto_enable(struct agent *agent, struct client *client, const struct vec *fetched)
{
    AUTO_CLEAR struct vec events = {0};
    struct reason why;
    int error = -E2BIG;

    /* What a client has enabled for itself must not outlast it. */
    vec_for_each (const struct event, event, fetched)
        if (!client_has_event(agent, client, event))
            vec_append(&events, event);
    collector_renew(agent->collector, &events);
    if (clock_now() >= client->starts_none_until)
        error = collector_lease(agent->collector, &events, &why);
    else if (events.count <= LEASE_LIMIT)
        return 0;

    if (error != -E2BIG)
        return error;
    client->starts_none_until = clock_now() + BATCH_GAP;
    return 0;
}

/* What a PMID stands for, and whether the client that fetches gets values. */
static struct fetched resolve(struct agent *agent, pmID pmid)
{
    struct fetched fetched = {.metric = metrics_by_pmid(agent->metrics, pmid)};

    fetched.fixed = fetched.metric.event ? NULL : fixed_by_pmid(agent, pmid);
    if (!fetched.fixed && !fetched.metric.event)
        fetched.error = PM_ERR_PMID;
    else if (agent->client && agent->client->role < (fetched.fixed ? fetched.fixed->readers : ROLE_READER))
        fetched.error = PM_ERR_PERMISSION;
    else
        fetched.has_values = fetched.fixed || evsels_find_on(&agent->collector->evsels, fetched.metric.event);
    return fetched;
}

/* An event that cannot count here is no error, or derived metrics would report one at each sample. */
static int explain_absence(struct fetched fetched, int start_error)
{
    return fetched.error < 0 || fetched.has_values || fetched.metric.event->refusal ? fetched.error
                                                                                    : start_error;
}

/* Appends the events that the metrics are of, unless the catalog has no more room for them. */
static void keep_events(struct agent *agent, int count, const pmID *pmids, struct vec *events)
{
    const size_t limit =
        agent->client->role == ROLE_CONTROLLER ? CATALOG_CONTROLLER_LIMIT : CATALOG_READER_LIMIT;
    struct reason why;

    for (int i = 0; i < count; i++) {
        const struct metric metric = metrics_by_pmid(agent->metrics, pmids[i]);
        const struct event *event = metric.event;

        /* pcp htop fetches all its columns, shown or not. That must not take the PMU for nothing. */
        if (metric.scope == SCOPE_PERPROC && !agent->collector->perproc.is_on)
            continue;
        if (event && !event->refusal && catalog_keep(agent->catalog, event, limit, &why) == 0)
            vec_append(events, event);
    }
}

int fetch_describe(struct agent *agent, pmID pmid, pmDesc *desc)
{
    const struct fetched fetched = agent->fetched = resolve(agent, pmid);

    if (fetched.error == PM_ERR_PMID)
        return PM_ERR_PMID;
    *desc = fetched.fixed ? fixed_desc(agent, fetched.fixed) : metrics_desc(fetched.metric, pmid);
    /* pmdaFetch() would go through every instance, to find no value for any. */
    if (agent->client && !fetched.has_values)
        desc->indom = PM_INDOM_NULL;
    return 0;
}

static bool needs_fresh_perproc(struct agent *agent, pmID pmid)
{
    if (agent->indoms.perproc_version == agent->collector->perproc.version)
        return false;

    const struct fetched fetched = resolve(agent, pmid);
    return fetched.fixed ? fetched.fixed->indom == INDOM_PERPROC : fetched.metric.scope == SCOPE_PERPROC;
}

/* Does all that a reader's fetch needs first. Returns why the events that are off did not start, or 0. */
static int prepare(struct agent *agent, int count, const pmID *pmids)
{
    AUTO_CLEAR struct vec events = {0};

    reconcile_begin_request(agent->collector);
    keep_events(agent, count, pmids, &events);

    const int error = agent->client->role == ROLE_CONTROLLER ? auto_enable(agent, agent->client, &events) : 0;
    agent_publish(agent, &events);
    indoms_refresh(agent);
    for (int i = 0; i < count; i++)
        if (needs_fresh_perproc(agent, pmids[i]))
            indoms_refresh_perproc(agent);
    return error;
}

static bool is_too_big(struct agent *agent, int count, const pmID *pmids)
{
    size_t values = 0;
    size_t largest = 1;
    pmDesc desc;

    for (enum indom indom = 0; indom < INDOM_COUNT; indom++)
        largest = MAX(largest, (size_t)agent->indoms.table[indom].it_numinst);
    for (int i = 0; i < count && (size_t)count * largest > VALUE_LIMIT; i++)
        if (fetch_describe(agent, pmids[i], &desc) == 0 && desc.indom != PM_INDOM_NULL)
            values += (size_t)agent->indoms.table[pmInDom_serial(desc.indom)].it_numinst;
    return values > VALUE_LIMIT;
}

int fetch_metrics(struct agent *agent, int count, pmID *pmids, pmdaResult **result, pmdaExt *ext)
{
    const enum role role = access_role(&agent->access, ext->e_context);
    const pmID records = fixed_desc(agent, &fixed_metrics[OVERFLOW_RECORDS]).pmid;

    agent->client = access_client(&agent->access, ext->e_context);
    records_release(agent);

    const int start_error = role >= ROLE_READER ? prepare(agent, count, pmids) : 0;
    if (agent->names_changed)
        pmdaExtSetFlags(ext, PMDA_EXT_NAMES_CHANGE);
    agent->names_changed = false;
    reconcile_begin_reading(agent->collector);

    /* Errors go in afterwards: pmdaFetch() would log them for each instance, and skip an empty domain. */
    const int error = is_too_big(agent, count, pmids) ? PM_ERR_TOOBIG : pmdaFetch(count, pmids, result, ext);
    for (int i = 0; i < count && error >= 0; i++) {
        if ((*result)->vset[i]->numval == 0)
            (*result)->vset[i]->numval = explain_absence(resolve(agent, pmids[i]), start_error);
        if (pmids[i] == records)
            agent->client->follows_records = true;
    }
    agent->client = NULL;
    return error;
}

static bool read_instance(struct agent *agent, struct metric metric, unsigned int instance,
                          long double *number)
{
    struct collector *collector = agent->collector;

    switch (metric.scope) {
    case SCOPE_SYSTEM:
        return aggr_system(collector, metric.event, number);
    case SCOPE_PERCPU:
        return aggr_cpu(collector, metric.event, (int)instance, number);
    case SCOPE_PERSOCKET:
        return aggr_socket(collector, metric.event, (int)instance, number);
    case SCOPE_PERNODE:
        return aggr_node(collector, metric.event, (int)instance, number);
    case SCOPE_PROCESS:
        return aggr_target(collector, metric.event, indoms_find(&agent->indoms, INDOM_PROCESS, instance),
                           number);
    case SCOPE_PERPROC:
        return aggr_target(collector, metric.event, indoms_find(&agent->indoms, INDOM_PERPROC, instance),
                           number);
    default:
        return aggr_target(collector, metric.event, indoms_find(&agent->indoms, INDOM_CGROUP, instance),
                           number);
    }
}

int fetch_value(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    const struct metric metric = agent->fetched.metric;
    long double number;

    if (!agent->fetched.has_values)
        return PMDA_FETCH_NOVALUES;
    if (agent->fetched.fixed)
        return status_value(agent, agent->fetched.fixed, instance, value);
    if (!read_instance(agent, metric, instance, &number))
        return PMDA_FETCH_NOVALUES;

    if (metrics_type(metric.event) == PM_TYPE_DOUBLE)
        value->d = (double)number;
    else if (metrics_type(metric.event) == PM_TYPE_64)
        value->ll = (int64_t)number;
    else
        value->ull = (uint64_t)(number < 0x1p64L ? number : fmodl(number, 0x1p64L));
    return PMDA_FETCH_STATIC;
}
