#include "pmda/fixed.h"

#include "events/components.h"
#include "pmda/attached.h"
#include "pmda/control.h"
#include "pmda/overflow.h"
#include "pmda/records.h"
#include "stat/aggr.h"
#include "util/alloc.h"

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

static int fetch_component(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    const int index = components_find(indoms_find(&agent->indoms, INDOM_COMPONENT, instance));
    const char *trouble = components_trouble(index);
    struct reason why;

    if (!trouble && !aggr_component_works(agent->counters, index, &why))
        trouble = why.text;
    value->cp = alloc_text(trouble ? trouble : "active");
    return PMDA_FETCH_DYNAMIC;
}

static int fetch_group(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    value->cp = definition_describe(indoms_find(&agent->indoms, INDOM_DEFINITION, instance));
    return PMDA_FETCH_DYNAMIC;
}

static int fetch_state(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    struct reason state;

    aggr_event_state(agent->counters, indoms_find(&agent->indoms, INDOM_EVENT, instance), &state);
    value->cp = alloc_text(state.text);
    return PMDA_FETCH_DYNAMIC;
}

static int fetch_time_enabled(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    value->ull = aggr_times(agent->counters, indoms_find(&agent->indoms, INDOM_EVENT, instance)).enabled;
    return PMDA_FETCH_STATIC;
}

static int fetch_time_running(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    value->ull = aggr_times(agent->counters, indoms_find(&agent->indoms, INDOM_EVENT, instance)).running;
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
    {"papi.control.attach", 1, 8, PM_TYPE_STRING, INDOM_NONE, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     attached_fetch_list, attached_store_attach},
    {"papi.control.detach", 1, 9, PM_TYPE_STRING, INDOM_NONE, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     control_fetch_empty, attached_store_detach},
    {"papi.control.overflow", 1, 10, PM_TYPE_STRING, INDOM_NONE, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     overflow_fetch_thresholds, overflow_store_thresholds},
    {"papi.control.problems", 1, 11, PM_TYPE_STRING, INDOM_PROBLEM, PM_SEM_DISCRETE, NO_UNITS, ROLE_READER,
     control_fetch_problem, NULL},
    {"papi.available.num_counters", 2, 0, PM_TYPE_U32, INDOM_NONE, PM_SEM_DISCRETE, COUNT, ROLE_ANYONE,
     fetch_num_counters, NULL},
    {"papi.available.version", 2, 1, PM_TYPE_STRING, INDOM_NONE, PM_SEM_DISCRETE, NO_UNITS, ROLE_ANYONE,
     fetch_version, NULL},
    {"papi.available.components", 2, 2, PM_TYPE_STRING, INDOM_COMPONENT, PM_SEM_DISCRETE, NO_UNITS,
     ROLE_ANYONE, fetch_component, NULL},
    {"papi.available.groups", 2, 3, PM_TYPE_STRING, INDOM_DEFINITION, PM_SEM_DISCRETE, NO_UNITS, ROLE_ANYONE,
     fetch_group, NULL},
    {"papi.event.state", 3, 0, PM_TYPE_STRING, INDOM_EVENT, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     fetch_state, NULL},
    {"papi.event.time_enabled", 3, 1, PM_TYPE_U64, INDOM_EVENT, PM_SEM_COUNTER, NANOSECONDS, ROLE_READER,
     fetch_time_enabled, NULL},
    {"papi.event.time_running", 3, 2, PM_TYPE_U64, INDOM_EVENT, PM_SEM_COUNTER, NANOSECONDS, ROLE_READER,
     fetch_time_running, NULL},
    {"papi.overflow.count", OVERFLOW_CLUSTER, 0, PM_TYPE_U64, INDOM_THRESHOLD, PM_SEM_COUNTER, COUNT,
     ROLE_READER, overflow_fetch_count, NULL},
    {"papi.overflow.lost", OVERFLOW_CLUSTER, 1, PM_TYPE_U64, INDOM_THRESHOLD, PM_SEM_COUNTER, COUNT,
     ROLE_READER, overflow_fetch_lost, NULL},
    {"papi.overflow.records", OVERFLOW_CLUSTER, OVERFLOW_RECORDS, PM_TYPE_EVENT, INDOM_THRESHOLD,
     PM_SEM_INSTANT, NO_UNITS, ROLE_CONTROLLER, records_fetch, NULL},
    {"papi.overflow.throttled", OVERFLOW_CLUSTER, 3, PM_TYPE_U64, INDOM_THRESHOLD, PM_SEM_COUNTER, COUNT,
     ROLE_READER, overflow_fetch_throttled, NULL},
    {"papi.overflow.state", OVERFLOW_CLUSTER, 4, PM_TYPE_STRING, INDOM_THRESHOLD, PM_SEM_INSTANT, NO_UNITS,
     ROLE_READER, overflow_fetch_state, NULL},
    {"papi.overflow.param.event", OVERFLOW_CLUSTER, OVERFLOW_EVENT, PM_TYPE_STRING, INDOM_NONE,
     PM_SEM_INSTANT, NO_UNITS, ROLE_ANYONE, records_fetch_parameter, NULL},
    {"papi.overflow.param.cpu", OVERFLOW_CLUSTER, OVERFLOW_CPU, PM_TYPE_U32, INDOM_NONE, PM_SEM_INSTANT,
     NO_UNITS, ROLE_ANYONE, records_fetch_parameter, NULL},
    {"papi.overflow.param.pid", OVERFLOW_CLUSTER, OVERFLOW_PID, PM_TYPE_U32, INDOM_NONE, PM_SEM_INSTANT,
     NO_UNITS, ROLE_ANYONE, records_fetch_parameter, NULL},
    {"papi.overflow.param.command", OVERFLOW_CLUSTER, OVERFLOW_COMMAND, PM_TYPE_STRING, INDOM_NONE,
     PM_SEM_INSTANT, NO_UNITS, ROLE_ANYONE, records_fetch_parameter, NULL},
    {"papi.overflow.param.address", OVERFLOW_CLUSTER, OVERFLOW_ADDRESS, PM_TYPE_U64, INDOM_NONE,
     PM_SEM_INSTANT, NO_UNITS, ROLE_ANYONE, records_fetch_parameter, NULL},
    {"papi.attached.processes", 5, 0, PM_TYPE_STRING, INDOM_PROCESS, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     attached_fetch_process, NULL},
    {"papi.attached.cgroups", 5, 1, PM_TYPE_STRING, INDOM_CGROUP, PM_SEM_INSTANT, NO_UNITS, ROLE_READER,
     attached_fetch_cgroup, NULL},
    {"papi.attached.missed", 5, 2, PM_TYPE_U64, INDOM_NONE, PM_SEM_COUNTER, COUNT, ROLE_READER,
     attached_fetch_missed, NULL},
    {0},
};

const struct fixed_metric *fixed_by_pmid(const struct agent *agent, pmID pmid)
{
    const unsigned int cluster = pmID_cluster(pmid);
    const unsigned int item = pmID_item(pmid);

    for (const struct fixed_metric *metric = fixed_metrics; metric->name && cluster < FIRST_EVENT_CLUSTER;
         metric++)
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
