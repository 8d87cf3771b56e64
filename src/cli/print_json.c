#include <math.h>

#include "cli/answers.h"
#include "cli/events.h"
#include "cli/job/print.h"
#include "cli/json.h"
#include "cli/pod_names.h"
#include "cli/print.h"

static json_t *total_as_json(const struct total *total, bool is_mean)
{
    const struct column *column = total->column;
    AUTO_FREE char *label = events_label(column->event);
    json_t *object = json_pack("{so so so so so sb sb}", "event", json_from_text(column->event), "label",
                               json_from_text(label), "count", json_from_number(total->value), "unit",
                               json_from_text(column->unit), "percent_measured",
                               json_from_number(total_percent_measured(total)), "partial",
                               total_why_partial(total) != NULL, "whole_machine", column->is_of_machine);

    if (is_mean)
        json_object_set_new(object, "stddev", json_from_number(total->stddev));
    if (isnan(total->value))
        json_object_set_new(object, "why_none", json_from_text(total->why_none));
    else if (total->lacks)
        json_object_set_new(object, "why_partial", json_from_text(total_why_partial(total)));
    return object;
}

static json_t *totals_as_json(const struct report *report)
{
    json_t *array = json_array();

    vec_for_each (const struct total, total, &report->totals)
        if (total_is_shown(total))
            json_array_append_new(array, total_as_json(total, report->repeats > 0));
    return array;
}

/* A metric of -M takes the place of an answer with its name. */
static json_t *answers_as_json(const struct report *report, bool of_spread)
{
    json_t *object = json_object();

    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++)
        json_object_set_new(object, answer_forms[answer].name,
                            json_from_number((of_spread ? report->answer_stddevs : report->answers)[answer]));
    vec_for_each (const struct metric_value, metric, &report->metrics)
        json_object_set_new(object, metric->name,
                            json_from_number(of_spread ? metric->stddev : metric->value));
    return object;
}

/* With "metrics" beside them, if there are any. Returns the object. */
static json_t *add_answers(json_t *object, const struct report *report)
{
    json_t *metrics = report->metrics.count > 0 ? json_object() : NULL;

    vec_for_each (const struct metric_value, metric, &report->metrics)
        json_object_set_new(metrics, metric->name,
                            json_pack("{so so so}", "unit", json_from_text(metric->unit), "past_threshold",
                                      isnan(metric->past) ? json_null() : json_boolean(metric->past > 0),
                                      "why_none", json_from_text(metric->why_none)));
    json_object_set_new(object, "answers", answers_as_json(report, false));
    if (metrics)
        json_object_set_new(object, "metrics", metrics);
    return object;
}

static json_t *node_as_json(const struct report *node)
{
    json_t *object = json_object();

    vec_for_each (const struct total, total, &node->totals) {
        const struct formula *rate = formula_of_rate(total->column->event);

        if (!isnan(total->value))
            json_object_set_new(object, total->column->event,
                                json_pack("{so so so sb}", "count", json_from_number(total->value), "seconds",
                                          json_from_number(node->elapsed), rate->name,
                                          json_from_number(answers_compute(node, rate)), "partial",
                                          total->lacks != 0));
    }
    return object;
}

static json_t *subject_as_json(const struct report *report)
{
    const struct usage *usage = report->usage;
    const bool knows_times = !isnan(report->elapsed);

    if (!usage)
        return json_pack("{so so so si so}", "cgroup", json_from_text(report->name), "start",
                         json_from_number(knows_times || report->is_window ? report->start : NAN), "end",
                         json_from_number(knows_times || report->is_window ? report->end : NAN), "runs",
                         (int)report->runs, "state", json_from_text(report->state));

    json_t *object = json_pack("{so so so so}", "command", json_from_texts(usage->words), "user",
                               json_from_number(usage->user), "system", json_from_number(usage->system),
                               "cpu", json_from_text(usage->cpu));
    if (usage->pid)
        json_object_set_new(object, "pid", json_integer(usage->pid));
    if (usage->cgroup)
        json_object_set_new(object, "cgroup", json_from_text(usage->cgroup));
    if (usage->is_of_machine)
        json_object_set_new(object, "whole_machine", json_true());
    return object;
}

static json_t *neighbours_as_json(const struct report *report)
{
    json_t *array = json_array();

    vec_for_each (const struct neighbour, neighbour, &report->neighbours)
        json_array_append_new(array, json_add_pod(json_pack("{si so so si so}", "pid", neighbour->pid,
                                                            "command", json_from_text(neighbour->command),
                                                            "cgroup", json_from_text(neighbour->cgroup),
                                                            "processes", (int)neighbour->processes, "cpus",
                                                            json_from_number(neighbour->cpus)),
                                                  neighbour->cgroup));
    return array;
}

/* An instance's name begins with its id. */
static json_t *name_as_json(const struct report *row)
{
    const char *space = strchr(row->name, ' ');

    return json_from_text(space ? space + 1 : row->name);
}

static json_t *threads_as_json(const struct ranking *threads)
{
    json_t *array = json_array();

    vec_for_each (const struct report, row, &threads->rows)
        json_array_append_new(array, add_answers(json_pack("{si so so}", "tid", row->id, "name",
                                                           name_as_json(row), "events", totals_as_json(row)),
                                                 row));
    return array;
}

static json_t *facts_as_json(const struct report *report)
{
    const struct job_facts *job = report->job;

    return json_pack("{so so so so so so so so sb so sb}", "id", json_from_text(job->id), "user",
                     json_from_text(job->user), "uid", json_from_number(job->uid), "cpus_given",
                     json_from_number(job->cpus), "cpu_seconds", json_from_number(job->used), "share_used",
                     json_from_number(facts_share_used(job)), "idle_cpu_hours",
                     json_from_number(facts_idle_hours(job)), "energy_estimate",
                     json_from_number(job->energy.joules), "energy_partial",
                     job->energy.is_partial && !isnan(job->energy.joules), "bound_by",
                     json_from_text(report->bound_word), "partial", report_lacks(report) != 0);
}

static json_t *energy_as_json(const struct job_facts *job)
{
    if (isnan(job->energy.joules))
        return json_null();
    return json_pack("{ss so so so}", "method", "an estimate: " ENERGY_METHOD, "measured",
                     json_from_number(account_measured(job->account)), "other_jobs",
                     json_from_number(job->account.of_others), "unshared",
                     json_from_number(job->account.unshared));
}

static json_t *report_as_json(const struct report *report)
{
    json_t *object =
        json_add_pod(subject_as_json(report), report->usage ? report->usage->cgroup : report->name);

    json_object_set_new(object, "elapsed", json_from_number(report->elapsed));
    json_object_set_new(object, "events", totals_as_json(report));
    add_answers(object, report);
    if (report->repeats)
        json_object_update_new(object, json_pack("{si so so}", "repeats", (int)report->repeats,
                                                 "elapsed_stddev", json_from_number(report->elapsed_stddev),
                                                 "answers_stddev", answers_as_json(report, true)));
    json_object_set_new(object, "bound", json_from_text(report->bound));
    if (report->usage) {
        json_object_set_new(object, "neighbours", neighbours_as_json(report));
        json_object_set_new(object, "left_out", json_from_text(report->usage->left_out));
    }
    if (report->usage && report->usage->threads)
        json_object_set_new(object, "threads", threads_as_json(report->usage->threads));
    if (report->job)
        json_object_update_new(object, facts_as_json(report));
    if (report->node)
        json_object_set_new(object, "node", node_as_json(report->node));
    json_object_set_new(object, "notes", json_from_texts(&report->notes));
    return object;
}

void print_report_json(const struct report *report, FILE *out)
{
    const struct job_facts *job = report->job;
    json_t *object = report_as_json(report);
    json_t *nodes = job ? json_array() : NULL;

    vec_for_each (const struct report, part, job ? &job->parts : &(struct vec){0}) {
        json_t *node = json_pack("{so}", "host", json_from_text(part->job->host));

        json_object_update_new(node, report_as_json(part));
        json_object_del(node, "user");
        json_array_append_new(nodes, node);
    }
    if (job && job->pod && job->parts.count > 1)
        json_object_set_new(object, "cgroup", json_null());
    if (job && job->pod && !pod_names_has_container(job->pod))
        json_object_set_new(object, LABEL_CONTAINER, json_null());
    if (job)
        json_object_update_new(object,
                               json_pack("{so so so so}", "energy", energy_as_json(job), "imbalance",
                                         json_from_text(job->imbalance), job->pod ? "containers" : "nodes",
                                         nodes, "unseen_nodes", json_from_texts(&job->unseen)));
    json_print(object, out);
}

void print_jobs_json(const struct job_list *list)
{
    vec_for_each (const struct report, row, list->rows) {
        json_t *object = report_as_json(row);
        json_t *nodes = json_array();

        vec_for_each (const char, host, &row->job->hosts)
            json_array_append_new(nodes, json_pack("{so}", "host", json_from_text(host)));
        json_object_set_new(object, "nodes", nodes);
        json_print(object, stdout);
    }
    vec_for_each (const char, note, list->notes)
        output_line(stderr, "pcp papi: %s", note);
}

void print_interval_json(const struct report *report, double time, UNUSED bool is_first, FILE *out)
{
    json_t *object = report_as_json(report);

    json_object_set_new(object, "time", json_from_number(time));
    json_print(object, out);
}

static json_t *row_as_json(const struct ranking *ranking, const struct report *row)
{
    json_t *rates = json_object();
    json_t *object = ranking->rows_of == ROWS_OF_CGROUPS
                         ? json_add_pod(json_pack("{so}", "cgroup", json_from_text(row->name)), row->name)
                     : ranking->rows_of == ROWS_OF_THREADS
                         ? json_pack("{si so}", "tid", row->id, "name", name_as_json(row))
                         : json_pack("{si so}", "pid", row->id, "command", name_as_json(row));

    vec_for_each (const struct total, total, &row->totals)
        if (!total->column->is_hidden)
            json_object_set_new(rates, total->column->event, json_from_number(ranking_rate(ranking, total)));
    json_object_set_new(object, "per_second", rates);
    json_object_set_new(object, "partial", json_boolean(report_lacks(row)));
    json_object_set_new(object, "ipc", json_from_number(row->answers[ANSWER_IPC]));
    return add_answers(object, row);
}

void print_ranking_json(const struct ranking *ranking)
{
    AUTO_FREE char *problem = text_join(&ranking->problems, "; ");
    json_t *rows = json_array();

    vec_for_each (const struct report, row, &ranking->rows)
        json_array_append_new(rows, row_as_json(ranking, row));
    json_print(json_pack("{so so so so so}", "time", json_from_number(ranking->time), "seconds",
                         json_from_number(ranking->seconds), "rows", rows, "why_no_ipc",
                         json_from_text(ranking->why_no_ipc), "problem",
                         json_from_text(*problem ? problem : NULL)),
               stdout);
}
