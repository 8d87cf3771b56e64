/* The values of the fixed metrics. pmstore fetches first, so each control always has one. */
#include <inttypes.h>

#include "events/components.h"
#include "events/cpu_files.h"
#include "pmda/requests.h"
#include "pmda/client_sampler.h"
#include "stat/aggr.h"
#include "stat/coverage.h"
#include "sys/constants.h"
#include "sys/cpu_model.h"
#include "target/attach.h"
#include "target/choice.h"
#include "target/waits.h"

static char *list_enabled(const struct collector *collector)
{
    AUTO_CLEAR struct vec evsels = {0};
    AUTO_CLEAR struct vec names = {0};

    collector_list_shown(collector, &evsels);
    vec_for_each (const struct evsel, evsel, &evsels)
        if (!evsel->leased)
            vec_append(&names, evsel->named->name);
    return text_join(&names, ",");
}

static char *describe_total(struct collector *collector, const struct evsel *evsel)
{
    const uint64_t end = collector_lease_end(collector, evsel);
    const uint64_t now = clock_now();
    const int64_t seconds_left = end == NEVER ? -1 : (int64_t)((MAX(end, now) - now + SECOND - 1) / SECOND);
    char *text = alloc_format("%s(%" PRId64 "): ", evsel->named->name, seconds_left);
    long double total;

    if (aggr_system(collector, evsel->event, &total))
        alloc_append(&text, evsel->event->number == NUMBER_REAL ? "%.15Lg" : "%.0Lf", total);
    else
        alloc_append(&text, "no value");
    return text;
}

static char *describe_status(struct collector *collector)
{
    const char *idle = collector->paused ? "paused" : "stopped";
    AUTO_CLEAR struct vec evsels = {0};
    AUTO_FREE_ITEMS struct vec parts = {0};

    collector_list_shown(collector, &evsels);

    bool is_on = evsels.count > 0;
    vec_for_each (const struct threshold, threshold, &collector->thresholds)
        is_on = is_on || collector_shows_threshold(collector, threshold);
    vec_append(&parts,
               alloc_format("Papi is %s, has multiplexing %s", is_on && !collector->paused ? "running" : idle,
                            collector->settings.multiplex ? "enabled" : "disabled"));
    vec_for_each (const struct evsel, evsel, &evsels)
        vec_append(&parts, describe_total(collector, evsel));
    return text_join(&parts, ", ");
}

static char *list_attached(const struct collector *collector)
{
    AUTO_FREE_ITEMS struct vec words = {0};

    attach_list(&collector->targets, viewer_least_asker(&collector->viewer), &words);
    return text_join(&words, ",");
}

/* With `only`, those of these events. */
static char *list_thresholds(const struct collector *collector, const struct vec *only)
{
    AUTO_FREE_ITEMS struct vec words = {0};

    vec_for_each (const struct threshold, threshold, &collector->thresholds)
        if (only ? vec_has(only, threshold->event) : collector_shows_threshold(collector, threshold))
            vec_append(&words, alloc_format("%s=%" PRIu64, threshold->event->name, threshold->period));
    return text_join(&words, ",");
}

/* For structs whose first member is a name. */
static char *list_names(const struct vec *items)
{
    AUTO_CLEAR struct vec names = {0};

    vec_for_each (char *const, name, items)
        vec_append(&names, *name);
    return text_join(&names, ",");
}

static char *describe_component(struct collector *collector, int component)
{
    const char *trouble = components_trouble(component);
    struct reason why;

    if (!trouble && aggr_check_component(collector, component, &why) < 0)
        trouble = why.text;
    return alloc_text(trouble ? trouble : "active");
}

static enum state_code state_of(struct collector *collector, enum indom indom, void *object,
                                struct reason *words)
{
    if (indom == INDOM_EVENT)
        return aggr_event_state(collector, object, words);
    return indom == INDOM_THRESHOLD ? aggr_threshold_state(collector, object, words)
                                    : aggr_target_state(collector, object, words);
}

static char *text_of(struct agent *agent, enum fixed id, void *object)
{
    struct collector *collector = agent->collector;
    struct reason state;

    switch (id) {
    case CONTROL_ENABLE:
        return list_enabled(collector);
    case CONTROL_STATUS:
        return describe_status(collector);
    case CONTROL_ERROR:
        return alloc_text(agent->client->has_stored || !collector->viewer.is_reader
                              ? agent->client->error.text
                              : agent->error.text);
    case CONTROL_ATTACH:
        return list_attached(collector);
    case CONTROL_OVERFLOW:
        return list_thresholds(collector, NULL);
    case CONTROL_HOLD:
        return list_names(&collector->holds.all);
    case CLIENT_ENABLE:
        return list_names(&agent->client->events);
    case CLIENT_ATTACH:
        return text_join(&agent->client->targets, ",");
    case CLIENT_OVERFLOW:
        return list_thresholds(collector, &agent->client->thresholds);
    case CLIENT_SAMPLER:
        return client_sampler_describe(agent);
    case SAMPLER_STATE:
        client_sampler_state(agent, &state);
        break;
    case PROCESS_MEASURED:
    case CGROUP_MEASURED:
        return coverage_describe(collector, object);
    case CONTROL_PROBLEMS:
        return alloc_text(object);
    case AVAILABLE_VERSION:
        return components_version();
    case AVAILABLE_COMPONENTS:
        return describe_component(collector, components_find(object));
    case AVAILABLE_GROUPS:
        return definition_describe(object);
    case AVAILABLE_MARKS:
        return cpu_files_list_marks(&agent->config.cpu_files, agent->host);
    case MACHINE_MODEL:
        return cpu_model_of_tables(agent->host);
    case AVAILABLE_ATTRIBUTION:
        choice_describe(&collector->targets, &state);
        break;
    case EVENT_STATE:
    case OVERFLOW_STATE:
    case ATTACHED_PROCESSES:
    case ATTACHED_PERPROC:
    case ATTACHED_PERTHREAD:
    case ATTACHED_CGROUPS:
        state_of(collector, fixed_metrics[id].indom, object, &state);
        break;
    default:
        return alloc_text("");
    }
    return alloc_text(state.text);
}

static uint64_t count_counters(const struct agent *agent, const struct definition *definition)
{
    const struct event *alias = definition->is_alias ? catalog_find(agent->catalog, definition->name) : NULL;
    AUTO_CLEAR struct vec encodings = {0};

    vec_for_each (const struct event, event, alias ? &VEC_OF(alias) : &definition->selection.events)
        operand_for_each (const struct operand, operand, event)
            if (event->origin == ORIGIN_CORE && operand_takes_turns(operand) &&
                operand_covers(event, operand, agent->host, host_first_cpu(agent->host)))
                encoding_include(&encodings,
                                 operand_leader(operand) ? operand_leader(operand) : &operand->encoding);
    return encodings.count;
}

static uint64_t number_of(struct agent *agent, enum fixed id, void *object)
{
    struct collector *collector = agent->collector;
    const struct threshold *threshold = object;
    const struct definition *definition = object;
    const struct target *target = object;
    struct reason unused;

    switch (id) {
    case CONTROL_AUTO_ENABLE:
        return collector->settings.lease_seconds;
    case CONTROL_MULTIPLEX:
        return collector->settings.multiplex;
    case CONTROL_PAUSE:
        return collector->paused;
    case CONTROL_HOLD_AGE:
        return holds_age(&collector->holds, clock_now()) / SECOND;
    case CONTROL_UPTIME:
        return agent->started_at ? clock_now() - agent->started_at : 0;
    case CLIENT_RIGHTS:
        if (collector->viewer.is_controller)
            return RIGHT_TO_MEASURE | RIGHT_TO_READ | RIGHT_TO_CONTROL;
        return (agent->client->is_user ? RIGHT_TO_MEASURE : 0U) |
               (collector->viewer.is_reader ? RIGHT_TO_READ : 0U);
    case AVAILABLE_COUNTERS:
        return catalog_usable_counters(agent->catalog);
    case AVAILABLE_GROUP_SIZE:
        if (definition->refusal)
            return 0;
        return definition->is_alias ? 1 : definition->selection.events.count;
    case AVAILABLE_GROUP_COUNTERS:
        return count_counters(agent, definition);
    case EVENT_CODE:
    case OVERFLOW_CODE:
    case PROCESS_CODE:
    case CGROUP_CODE:
    case PERPROC_CODE:
    case PERTHREAD_CODE:
        return state_of(collector, fixed_metrics[id].indom, object, &unused);
    case SAMPLER_CODE:
        return client_sampler_state(agent, &unused);
    case CGROUP_DELEGATED:
        return target->standing.is_delegated;
    case EVENT_TIME_ENABLED:
        return aggr_times(collector, object).enabled;
    case EVENT_TIME_RUNNING:
        return aggr_times(collector, object).running;
    case OVERFLOW_COUNT:
        return threshold->taken + threshold->lost;
    case OVERFLOW_LOST:
        return threshold->lost;
    case OVERFLOW_THROTTLED:
        return threshold->throttles;
    case CGROUP_START:
        return target->began_on;
    case CGROUP_ELAPSED:
        return target_elapsed(object);
    case CGROUP_RUNS:
        return target->runs;
    case CGROUP_HASH:
        return text_second_hash(target->name);
    case CGROUP_SINCE:
    case PROCESS_SINCE:
        return target->whole_on;
    case PERTHREAD_PID:
        return (uint64_t)target->watch->pid;
    case PERPROC_SERIAL:
    case PERTHREAD_SERIAL:
        return (uint32_t)target->began_on;
    case ATTACHED_MISSED:
        return collector->targets.missed;
    default:
        abort();
    }
}

/* The idle time is only of use beside one, and would otherwise make each small sample larger. */
static bool shows_a_time(const struct collector *collector)
{
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels)
        if (evsel->event->unit == UNIT_NANOSECONDS && collector_shows(collector, evsel))
            return true;
    return false;
}

static int value_of_allocation(const struct allocation *allocation, enum fixed id, pmAtomValue *value)
{
    if (id == CGROUP_UID ? allocation->certainty == USER_UNKNOWN : !allocation->cpus)
        return 0;
    if (id == CGROUP_CPU_LIST)
        value->cp = alloc_text(allocation->cpus);
    else
        value->ul = id == CGROUP_UID ? allocation->uid : allocation->cpu_count;
    return 1;
}

static int value_of_pod(const struct target *cgroup, pmAtomValue *value)
{
    const struct pod_names *names = target_pod_names(cgroup);

    if (!names)
        return 0;
    value->cp = alloc_format("%s/%s%s%s", names->namespace, names->pod, names->container ? "/" : "",
                             names->container ? names->container : "");
    return 1;
}

int status_value(struct agent *agent, const struct fixed_metric *metric, void *object, pmAtomValue *value)
{
    /* The parameters have values only inside a record. */
    if (metric->id >= PARAM_EVENT && metric->id <= PARAM_ADDRESS)
        return 0;
    if (metric->id == OVERFLOW_RECORDS)
        return records_fetch(agent, object, value);
    if (metric->id == IDLE_TIME)
        return shows_a_time(agent->collector) && host_idle_time(agent->host, &value->ull);
    if (metric->id >= MACHINE_SMT_ON && metric->id <= MACHINE_HAS_PMEM)
        return constant_value(agent->host, (enum constant)(metric->id - MACHINE_SMT_ON), &value->ull);
    if (metric->id >= CGROUP_TIME_OBSERVED && metric->id <= CGROUP_TIME_THROTTLED)
        return waits_total(&agent->collector->targets, object,
                           (enum cgroup_time)(metric->id - CGROUP_TIME_OBSERVED), &value->ull);
    if (metric->id >= CGROUP_UID && metric->id <= CGROUP_CPU_LIST)
        return value_of_allocation(waits_allocation(&agent->collector->targets, object), metric->id, value);
    if (metric->id == CGROUP_POD)
        return value_of_pod(object, value);
    if ((metric->id == SAMPLER_STATE || metric->id == SAMPLER_CODE) && !agent->client->sampled)
        return 0;
    if (metric->type == PM_TYPE_STRING)
        value->cp = text_of(agent, metric->id, object);
    else if (metric->type == PM_TYPE_U32)
        value->ul = (uint32_t)number_of(agent, metric->id, object);
    else
        value->ull = number_of(agent, metric->id, object);
    return 1;
}
