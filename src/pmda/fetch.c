#include "pmda/fixed.h"
#include "pmda/requests.h"

/* pminfo fetches a survey in batches, and the last one may be small enough to pass for a wish. */
#define SURVEY_GAP SECOND

/* Returns why the events that are off did not start, or 0. */
static int auto_enable(struct agent *agent, struct client *client, const struct list *events)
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
        return agent->role < fixed->readers ? PM_ERR_PERMISSION : 0;

    const struct event *event = metrics_by_pmid(agent->metrics, pmid).event;
    if (!event)
        return PM_ERR_PMID;
    if (agent->role < ROLE_READER)
        return PM_ERR_PERMISSION;
    if (event->refusal)
        return -EOPNOTSUPP;
    return counters_is_on(agent->counters, event) ? 0 : start_error;
}

int fetch_metrics(struct agent *agent, int count, pmID *pmids, pmdaResult **result, pmdaExt *ext)
{
    struct list events = {0};
    int start_error = 0;

    agent->role = access_role(&agent->access, ext->e_context);
    counters_refresh(agent->counters);
    for (int i = 0; i < count && agent->role >= ROLE_READER; i++) {
        const struct event *event = metrics_by_pmid(agent->metrics, pmids[i]).event;

        if (event)
            list_append(&events, event);
    }
    if (agent->role == ROLE_CONTROLLER)
        start_error = auto_enable(agent, access_client(&agent->access, ext->e_context), &events);
    agent_publish(agent, &events);
    list_clear(&events);

    indoms_refresh(agent);
    if (agent->names_changed)
        pmdaExtSetFlags(ext, PMDA_EXT_NAMES_CHANGE);
    agent->names_changed = false;

    /* Errors go in afterwards: pmdaFetch() would log them for each instance, and skip an empty domain. */
    const int error = pmdaFetch(count, pmids, result, ext);
    for (int i = 0; i < count && error >= 0; i++)
        if ((*result)->vset[i]->numval == 0)
            (*result)->vset[i]->numval = explain_absence(agent, pmids[i], start_error);
    return error;
}

int fetch_value(struct agent *agent, pmID pmid, unsigned int instance, pmAtomValue *value)
{
    const struct fixed_metric *fixed = fixed_by_pmid(agent, pmid);

    if (fixed)
        return agent->role < fixed->readers ? PMDA_FETCH_NOVALUES : fixed->fetch(agent, instance, value);

    const struct metric metric = metrics_by_pmid(agent->metrics, pmid);
    if (!metric.event || agent->role < ROLE_READER)
        return PMDA_FETCH_NOVALUES;

    uint64_t total = 0;
    const bool has_value = metric.scope == SCOPE_SYSTEM
                               ? counters_value(agent->counters, metric.event, &total)
                               : counters_cpu_value(agent->counters, metric.event, (int)instance, &total);
    value->ull = total;
    return has_value ? PMDA_FETCH_STATIC : PMDA_FETCH_NOVALUES;
}
