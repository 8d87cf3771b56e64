#include "cli/query.h"

#include <math.h>

#include "cli/events.h"
#include "cli/pod_names.h"
#include "cli/measured.h"

struct column_metrics {
    struct column column; /* first, so that it leads here */
    struct metric *total, *enabled, *running, *lacks, *since;
};

static struct metric *use(const struct query *query, struct metric *metric)
{
    if (metric)
        vec_append(query->fetched, metric);
    return metric;
}

static struct metric *use_attached(const struct query *query, const char *name)
{
    return use(query, source_find("papi.attached.%s", name));
}

void query_open(struct query *query, enum scope scope, struct vec *fetched)
{
    *query = (struct query){.scope = scope, .fetched = fetched};
    if (scope == SCOPE_SYSTEM)
        return;
    query->missed = source_is_confined() ? NULL : use_attached(query, "missed");
    if (scope == SCOPE_PROCESS) {
        query->state =
            state_open(source_need("papi.attached.process_code")->name, "papi.attached.processes", fetched);
        query->since = use_attached(query, "process_since");
    } else if (scope == SCOPE_PERPROC) {
        query->state = state_open("papi.attached.perproc_code", "papi.attached.perproc", fetched);
        query->serial = query->since = use_attached(query, "perproc_serial");
    } else if (scope == SCOPE_PERTHREAD) {
        query->state = state_open("papi.attached.perthread_code", "papi.attached.perthread", fetched);
        query->serial = query->since = use_attached(query, "perthread_serial");
        query->pid = use_attached(query, "perthread_pid");
    } else {
        query->state = state_open("papi.attached.cgroup_code", "papi.attached.cgroups", fetched);
        query->serial = query->start = use_attached(query, "cgroup_start");
        query->since = use_attached(query, "cgroup_since");
        query->elapsed = use_attached(query, "cgroup_elapsed");
        query->runs = use_attached(query, "cgroup_runs");
        query->hash = use_attached(query, "cgroup_hash");
        query->delegated = use_attached(query, "cgroup_delegated");
        query->pod = use_attached(query, "cgroup_pod");
        query->measured = source_is_archive() ? use_attached(query, "cgroup_measured") : NULL;
    }
}

void query_add_times(struct query *query)
{
    static const char *const names[CGROUP_TIMES] = {"cgroup_observed", "cgroup_running", "cgroup_waiting",
                                                    "cgroup_stalled", "cgroup_throttled"};

    for (enum cgroup_time which = 0; which < CGROUP_TIMES; which++)
        query->times[which] = use_attached(query, names[which]);
}

void query_add_allocation(struct query *query)
{
    query->uid = use_attached(query, "cgroup_uid");
    query->cpus = use_attached(query, "cgroup_cpus");
    query->cpu_list = use_attached(query, "cgroup_cpu_list");
}

void query_close(struct query *query)
{
    vec_for_each (struct column, column, &query->columns) {
        free(column->event);
        free(column->unit);
    }
    vec_free_items(&query->columns);
}

static const char *unit_of(const char *event, const pmUnits *units)
{
    if (text_after(event, "energy_") || strstr(event, "power.energy_"))
        return "joules";
    return units->dimTime == 0 && units->dimSpace == 0 ? "" : pmUnitsStr(units);
}

static struct metric *use_scope(const struct query *query, enum scope scope, const char *event)
{
    return use(query, source_find("%s%s", scope_prefix(scope), event));
}

struct column *query_add(struct query *query, const char *event, bool or_machine)
{
    const enum scope scope =
        or_machine && !source_find("%s%s", scope_prefix(query->scope), event) ? SCOPE_SYSTEM : query->scope;
    struct metric *total =
        scope == SCOPE_SYSTEM && source_is_confined() ? NULL : use_scope(query, scope, event);

    if (!total)
        return NULL;

    const pmUnits *units = &total->desc.units;
    struct column_metrics *added =
        ALLOC(struct column_metrics, .total = total, .since = use_scope(query, SCOPE_SYSTEM_SINCE, event),
              .column = {.event = alloc_text(event),
                         .unit = alloc_text(unit_of(event, units)),
                         .is_time = units->dimTime == 1 && units->scaleTime == PM_TIME_NSEC,
                         .is_instant = total->desc.sem != PM_SEM_COUNTER,
                         .is_of_machine = scope == SCOPE_SYSTEM,
                         .is_cycles = events_are_one("TOT_CYC", event)});
    if (scope == SCOPE_SYSTEM) {
        added->enabled = use_scope(query, SCOPE_SYSTEM_ENABLED, event);
        added->running = use_scope(query, SCOPE_SYSTEM_RUNNING, event);
    } else if (scope == SCOPE_CGROUP || scope == SCOPE_PROCESS) {
        added->enabled =
            use_scope(query, scope == SCOPE_CGROUP ? SCOPE_CGROUP_ENABLED : SCOPE_PROCESS_ENABLED, event);
        added->running =
            use_scope(query, scope == SCOPE_CGROUP ? SCOPE_CGROUP_RUNNING : SCOPE_PROCESS_RUNNING, event);
        added->lacks =
            use_scope(query, scope == SCOPE_CGROUP ? SCOPE_CGROUP_LACKS : SCOPE_PROCESS_LACKS, event);
    }
    vec_append(&query->columns, added);
    return &added->column;
}

struct column *query_find(const struct query *query, const char *event)
{
    vec_for_each (struct column, column, &query->columns)
        if (events_are_one(event, column->event))
            return column;
    return NULL;
}

const struct metric *query_of_targets(const struct query *query)
{
    vec_for_each (const struct column_metrics, column, &query->columns)
        if (!column->column.is_of_machine)
            return column->total;
    return query->state.code ? query->state.code : query->state.text;
}

bool query_is_in(const struct query *query, const pmResult *result)
{
    bool has_any = result_values(result, query->state.code) || result_values(result, query->state.text) ||
                   (result_values(result, query->missed) && (query->state.code || query->state.text));

    vec_for_each (const struct column_metrics, column, &query->columns)
        has_any = has_any || result_values(result, column->total);
    return has_any;
}

bool query_has_name(const struct query *query, const pmResult *result, const struct instance *instance)
{
    const long double hash = result_number(result, query->hash, instance->id);

    if (isnan(hash) || hash == text_second_hash(instance->name))
        return true;

    /* Older archives have this one. */
    AUTO_FREE char *twice = alloc_format("%s%s", instance->name, instance->name);
    return hash == text_hash(twice);
}

void query_take_pod(const struct query *query, const pmResult *result, const struct instance *cgroup)
{
    AUTO_FREE char *text = result_text(result, query->pod, cgroup->id);

    if (text && query_has_name(query, result, cgroup))
        pod_names_take(cgroup->name, text);
}

struct sample *query_sample(const struct query *query, const pmResult *result, int id)
{
    struct sample *sample = alloc_array(1, sizeof(*sample) + query->columns.count * sizeof(*sample->events));
    AUTO_CLEAR_STATE struct state state = state_read(result, query->state, id);
    AUTO_FREE char *measured = result_text(result, query->measured, id);
    const double time = source_seconds(&result->timestamp);

    *sample = (struct sample){
        .time = time,
        .is_there = state.is_known || query->scope == SCOPE_SYSTEM,
        .has_state = state.is_known,
        .has_ended = state.is_known && state_has_ended(state.code),
        .serial = result_number(result, query->serial, id),
        .since = result_number(result, query->since, id),
        .start = result_number(result, query->start, id) / SECOND,
        .elapsed = query->scope == SCOPE_SYSTEM ? time : result_number(result, query->elapsed, id) / SECOND,
        .runs = result_number(result, query->runs, id)};
    for (enum cgroup_time which = 0; which < CGROUP_TIMES; which++)
        sample->times[which] = result_number(result, query->times[which], id);
    vec_for_each (const struct column_metrics, column, &query->columns) {
        struct event_sample *event = &sample->events[column_index];

        *event = (struct event_sample){
            result_number(result, column->total, id), result_number(result, column->enabled, id),
            result_number(result, column->running, id), result_number(result, column->lacks, id),
            result_number(result, column->since, id)};
        if (measured && isnan(event->lacks))
            measured_take(event, column->column.event, measured);
        sample->is_there = sample->is_there || (!isnan(event->total) && !column->column.is_of_machine);
    }
    return sample;
}

void query_explain(const struct state *of_target, struct report *report, const char *otherwise)
{
    vec_for_each (struct total, total, &report->totals)
        if (isnan(total->value) && !total->column->is_hidden)
            total->why_none = total->column->is_of_machine
                                  ? events_why_none(total->column->event, &(struct state){0},
                                                    "it had no value at the start or at the end")
                                  : events_why_none(total->column->event, of_target, otherwise);
}
