#include <math.h>

#include "pmda/fixed.h"
#include "pmda/overflow.h"
#include "pmda/records.h"
#include "pmda/requests.h"

/* pminfo fetches a survey in batches, and the last one may be small enough to pass for a wish. */
#define SURVEY_GAP SECOND

/* Returns why the events that are off did not start, or 0. */
static int auto_enable(struct agent *agent, struct client *client, const struct vec *events)
{
    struct reason why;
    int error = -E2BIG;

    counters_renew(agent->counters, events);
    if (monotonic_clock.now() >= client->surveying_until)
        error = counters_lease(agent->counters, events, &why);
    else if (events->count <= COUNTERS_LEASE_LIMIT)
        return 0;

    if (error != -E2BIG)
        return error;
    client->surveying_until = monotonic_clock.now() + SURVEY_GAP;
    return 0;
}

/* Why a metric has no values, or 0 if that is no error. */
static int explain_absence(struct agent *agent, pmID pmid, int start_error)
{
    const struct fixed_metric *fixed = fixed_by_pmid(agent, pmid);

    if (fixed)
        return agent->client->role < fixed->readers ? PM_ERR_PERMISSION : 0;

    const struct event *event = metrics_by_pmid(agent->metrics, pmid).event;
    if (!event)
        return PM_ERR_PMID;
    if (agent->client->role < ROLE_READER)
        return PM_ERR_PERMISSION;
    /* An event that cannot count here is no error, or derived metrics and views would report one at each
     * sample. */
    return event->refusal || counters_is_on(agent->counters, event) ? 0 : start_error;
}

/* Appends the events that the metrics are of, unless the catalog has no more room for them. */
static void keep_events(struct agent *agent, int count, const pmID *pmids, struct vec *events)
{
    const size_t limit =
        agent->client->role == ROLE_CONTROLLER ? CATALOG_CONTROLLER_LIMIT : CATALOG_READER_LIMIT;
    struct reason why;

    for (int i = 0; i < count; i++) {
        const struct event *event = metrics_by_pmid(agent->metrics, pmids[i]).event;

        if (event && !event->refusal && catalog_keep(agent->catalog, event, limit, &why) == 0)
            vec_append(events, event);
    }
}

int fetch_metrics(struct agent *agent, int count, pmID *pmids, pmdaResult **result, pmdaExt *ext)
{
    const enum role role = access_role(&agent->access, ext->e_context);
    struct vec events = {0};
    int start_error = 0;

    agent->client = access_client(&agent->access, ext->e_context);
    records_release(agent);
    counters_refresh(agent->counters);
    if (role >= ROLE_READER)
        keep_events(agent, count, pmids, &events);
    if (role == ROLE_CONTROLLER)
        start_error = auto_enable(agent, agent->client, &events);
    agent_publish(agent, &events);
    vec_clear(&events);

    indoms_refresh(agent);
    if (agent->names_changed)
        pmdaExtSetFlags(ext, PMDA_EXT_NAMES_CHANGE);
    agent->names_changed = false;

    /* Errors go in afterwards: pmdaFetch() would log them for each instance, and skip an empty domain. */
    const int error = pmdaFetch(count, pmids, result, ext);
    for (int i = 0; i < count && error >= 0; i++) {
        if ((*result)->vset[i]->numval == 0)
            (*result)->vset[i]->numval = explain_absence(agent, pmids[i], start_error);
        if (pmids[i] == pmID_build(agent->domain, OVERFLOW_CLUSTER, OVERFLOW_RECORDS))
            agent->client->follows_records = true;
    }
    return error;
}

static bool read_whole_machine(struct counters *counters, const struct event *event, pmAtomValue *value)
{
    long double number;

    if (!counters_value(counters, event, &number))
        return false;
    if (metrics_type(event) == PM_TYPE_DOUBLE)
        value->d = (double)number;
    else if (metrics_type(event) == PM_TYPE_64)
        value->ll = (int64_t)number;
    else
        value->ull = (uint64_t)(number < 0x1p64L ? number : fmodl(number, 0x1p64L));
    return true;
}

static bool read_counter(struct counters *counters, struct metric metric, int instance, pmAtomValue *value)
{
    const enum target_kind kind = metric.scope == SCOPE_PROCESS ? TARGET_PROCESS : TARGET_CGROUP;
    uint64_t total = 0;

    if (metric.scope == SCOPE_SYSTEM)
        return read_whole_machine(counters, metric.event, value);

    const bool has_value = metric.scope == SCOPE_PERCPU
                               ? counters_cpu_value(counters, metric.event, instance, &total)
                               : counters_target_value(counters, metric.event, kind, instance, &total);
    value->ull = total;
    return has_value;
}

int fetch_value(struct agent *agent, pmID pmid, unsigned int instance, pmAtomValue *value)
{
    const enum role role = agent->client->role;
    const struct fixed_metric *fixed = fixed_by_pmid(agent, pmid);

    if (fixed)
        return role < fixed->readers ? PMDA_FETCH_NOVALUES : fixed->fetch(agent, instance, value);

    const struct metric metric = metrics_by_pmid(agent->metrics, pmid);
    if (!metric.event || role < ROLE_READER || !read_counter(agent->counters, metric, (int)instance, value))
        return PMDA_FETCH_NOVALUES;
    return PMDA_FETCH_STATIC;
}
