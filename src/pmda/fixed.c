#include "pmda/fixed.h"

/* clang-format off */
#define NO_UNITS {0}
#define COUNT {.dimCount = 1}
#define SECONDS {.dimTime = 1, .scaleTime = PM_TIME_SEC}
#define NANOSECONDS {.dimTime = 1, .scaleTime = PM_TIME_NSEC}
/* clang-format on */

#define ROW(constant, name, cluster, item, type, indom, semantics, units, readers)                           \
    {"papi." name,  constant,           cluster, item,          PM_TYPE_##type,                              \
     INDOM_##indom, PM_SEM_##semantics, units,   ROLE_##readers},

const struct fixed_metric fixed_metrics[FIXED_COUNT] = {FIXED_METRICS(ROW)};

const struct fixed_metric *fixed_by_pmid(const struct agent *agent, pmID pmid)
{
    const unsigned int cluster = pmID_cluster(pmid);

    for (size_t i = 0; i < FIXED_COUNT && cluster < FIRST_EVENT_CLUSTER; i++)
        if (fixed_metrics[i].cluster == cluster && fixed_desc(agent, &fixed_metrics[i]).pmid == pmid)
            return &fixed_metrics[i];
    return NULL;
}

pmDesc fixed_desc(const struct agent *agent, const struct fixed_metric *metric)
{
    return (pmDesc){
        .pmid = pmID_build(agent->domain, metric->cluster, metric->item),
        .type = metric->type,
        .indom = indoms_id(agent->domain, metric->indom),
        .sem = metric->semantics,
        .units = metric->units,
    };
}
