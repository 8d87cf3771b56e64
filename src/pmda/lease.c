#include "pmda/lease.h"

#include "pmda/client_stores.h"
#include "stat/control.h"

/* pminfo fetches a whole subtree in batches. The last may be small, and must start no event either. */
#define BATCH_GAP SECOND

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

/* Appends the events that the metrics are of, unless the catalog has no more room for them. */
static void keep_events(struct agent *agent, enum role role, int count, const pmID *pmids, struct vec *events)
{
    const size_t limit = role == ROLE_CONTROLLER ? CATALOG_CONTROLLER_LIMIT : CATALOG_READER_LIMIT;
    struct reason why;

    for (int i = 0; i < count; i++) {
        const struct metric metric = metrics_by_pmid(agent->metrics, pmids[i]);
        const struct event *event = metric.event;

        if (!event || event->refusal || scopes[metric.scope].measure != MEASURE_TOTAL)
            continue;
        /* pcp htop fetches all its columns, shown or not. That must not take the PMU for nothing. */
        if (metric.scope == SCOPE_PERPROC && agent->collector->targets.perproc_asker == ASKER_NOBODY)
            continue;
        if (metric.scope == SCOPE_PERTHREAD && agent->collector->targets.watches.all.count == 0)
            continue;
        if (catalog_keep(agent->catalog, event, limit, &why) == 0)
            vec_append(events, event);
    }
}

int lease_for_fetch(struct agent *agent, struct client *client, int count, const pmID *pmids)
{
    AUTO_CLEAR struct vec events = {0};

    keep_events(agent, client->role, count, pmids, &events);

    const int error = client->role == ROLE_CONTROLLER ? auto_enable(agent, client, &events) : 0;
    agent_publish(agent, &events);
    return error;
}
