#include "pmda/fixed.h"

#include "base/alloc.h"
#include "catalog/components.h"
#include "pmda/control.h"

static int fetch_num_counters(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->ul = catalog_hardware_counters(agent->catalog);
    return PMDA_FETCH_STATIC;
}

static int fetch_version(UNUSED struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->cp = components_version();
    return PMDA_FETCH_DYNAMIC;
}

static int fetch_component(UNUSED struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    const char *trouble = components_trouble(indoms_component(instance));

    value->cp = (char *)(trouble ? trouble : "active");
    return PMDA_FETCH_STATIC;
}

static int fetch_state(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    struct reason state;

    counters_describe(agent->counters, metrics_event_by_id(agent->metrics, instance), &state);
    value->cp = alloc_text(state.text);
    return PMDA_FETCH_DYNAMIC;
}

static int fetch_time_enabled(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    value->ull = counters_times(agent->counters, metrics_event_by_id(agent->metrics, instance)).enabled;
    return PMDA_FETCH_STATIC;
}

static int fetch_time_running(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    value->ull = counters_times(agent->counters, metrics_event_by_id(agent->metrics, instance)).running;
    return PMDA_FETCH_STATIC;
}

/* clang-format off */
#define NO_UNITS {0}
#define COUNT {.dimCount = 1}
#define SECONDS {.dimTime = 1, .scaleTime = PM_TIME_SEC}
#define NANOSECONDS {.dimTime = 1, .scaleTime = PM_TIME_NSEC}
/* clang-format on */

const struct fixed_metric fixed_metrics[] = {
    {"papi.control.enable", 1, 0, PM_TYPE_STRING, INDOM_NONE, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     control_fetch_enable, control_store_enable},
    {"papi.control.reset", 1, 1, PM_TYPE_STRING, INDOM_NONE, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     control_fetch_empty, control_store_reset},
    {"papi.control.disable", 1, 2, PM_TYPE_STRING, INDOM_NONE, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     control_fetch_empty, control_store_disable},
    {"papi.control.status", 1, 3, PM_TYPE_STRING, INDOM_NONE, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     control_fetch_status, NULL},
    {"papi.control.auto_enable", 1, 4, PM_TYPE_U32, INDOM_NONE, PM_SEM_INSTANT, SECONDS, ROLE_READER,
     control_fetch_auto_enable, control_store_auto_enable},
    {"papi.control.multiplex", 1, 5, PM_TYPE_U32, INDOM_NONE, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     control_fetch_multiplex, control_store_multiplex},
    {"papi.control.error", 1, 6, PM_TYPE_STRING, INDOM_NONE, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     control_fetch_error, NULL},
    {"papi.control.pause", 1, 7, PM_TYPE_U32, INDOM_NONE, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     control_fetch_pause, control_store_pause},
    {"papi.available.num_counters", 2, 0, PM_TYPE_U32, INDOM_NONE, PM_SEM_DISCRETE, COUNT, ROLE_ANYONE,
     fetch_num_counters, NULL},
    {"papi.available.version", 2, 1, PM_TYPE_STRING, INDOM_NONE, PM_SEM_DISCRETE, NO_UNITS, ROLE_ANYONE,
     fetch_version, NULL},
    {"papi.available.components", 2, 2, PM_TYPE_STRING, INDOM_COMPONENT, PM_SEM_DISCRETE, NO_UNITS,
     ROLE_ANYONE, fetch_component, NULL},
    {"papi.event.state", 3, 0, PM_TYPE_STRING, INDOM_EVENT, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     fetch_state, NULL},
    {"papi.event.time_enabled", 3, 1, PM_TYPE_U64, INDOM_EVENT, PM_SEM_COUNTER, NANOSECONDS, ROLE_READER,
     fetch_time_enabled, NULL},
    {"papi.event.time_running", 3, 2, PM_TYPE_U64, INDOM_EVENT, PM_SEM_COUNTER, NANOSECONDS, ROLE_READER,
     fetch_time_running, NULL},
    {0},
};

const struct fixed_metric *fixed_by_pmid(const struct agent *agent, pmID pmid)
{
    const unsigned int cluster = pmID_cluster(pmid);
    const unsigned int item = pmID_item(pmid);

    for (const struct fixed_metric *metric = fixed_metrics; metric->name; metric++)
        if (metric->cluster == cluster && metric->item == item && pmID_domain(pmid) == agent->domain)
            return metric;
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
