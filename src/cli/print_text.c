#include <math.h>

#include "cli/answers.h"
#include "cli/events.h"
#include "cli/job/print.h"
#include "cli/output.h"
#include "cli/pod_names.h"
#include "cli/print.h"

/* Empty unless there were repeats. The caller frees it. */
static char *describe_spread(const struct report *report, double mean, double stddev)
{
    if (report->repeats < 2 || isnan(stddev))
        return alloc_text("");
    return alloc_format("(+- %.2f%%)", stddev == 0 ? 0 : 100 * stddev / fabs(mean));
}

static void print_total(const struct report *report, const struct total *total, FILE *out)
{
    AUTO_FREE char *value = total_describe_value(total);
    AUTO_FREE char *label = events_label(total->column->event);
    AUTO_FREE char *remarks = total_describe_remarks(total);
    AUTO_FREE char *spread = describe_spread(report, (double)total->value, total->stddev);

    /* The locale's separator of thousands need not be ASCII. */
    fprintf(out, "%18s ", value);
    output_line(out, "%-6s %-25s %-*s%s", total->column->is_time ? "msec" : total->column->unit, label,
                *spread ? 14 : 0, spread, remarks);
}

static void print_title_of_stat(const struct report *report, FILE *out)
{
    const struct usage *usage = report->usage;
    AUTO_FREE char *words = text_join(usage->words, " ");
    AUTO_FREE char *subject =
        usage->pid      ? alloc_format("process %d (%s)", usage->pid, usage->process ? usage->process : "?")
        : usage->cgroup ? alloc_text(pod_names_title(usage->cgroup))
        : usage->is_of_machine ? alloc_text("the whole machine")
                               : alloc_format("'%s'", words);

    if (report->repeats > 1)
        alloc_append(&subject, ", the mean of %u runs with its standard deviation", report->repeats);
    fputc('\n', out);
    output_line(out, "Counts for %s, and the share of time that each was measured:", subject);
}

static void print_title_of_job(const struct report *report, FILE *out)
{
    AUTO_FREE char *start = source_date(report->start);
    AUTO_FREE char *end = source_date(isnan(report->end) ? report->start : report->end);
    AUTO_FREE char *subject = print_job_subject(report);

    if (report->is_window)
        output_line(out, "Counts for %s from %s to %s:", subject, start, end);
    else
        output_line(out, "Counts for %s since %s%s:", subject, isnan(report->elapsed) ? "about " : "", start);
}

static void print_times(const struct report *report, FILE *out)
{
    AUTO_FREE char *spread = describe_spread(report, report->elapsed, report->elapsed_stddev);

    if (!isnan(report->elapsed))
        fprintf(out, "%18.*f s      %-*s%s\n", report->usage ? 6 : 3, report->elapsed, *spread ? 26 : 0,
                "elapsed", spread);
    if (report->usage && !isnan(report->usage->user))
        fprintf(out, "%18.6f s      user\n%18.6f s      system\n", report->usage->user,
                report->usage->system);
}

static void print_node_total(const struct report *node, const struct total *total, const char *whose,
                             FILE *out)
{
    static const char *const titles[][2] = {{"energy_package", "CPU packages"},
                                            {"energy_dram", "memory"},
                                            {"memory_read_bytes", "read from memory"},
                                            {"memory_write_bytes", "written to memory"}};
    const char *title = total->column->event;
    const bool is_energy = strcmp(total->column->unit, "joules") == 0;
    const double factor = is_energy ? 1 : 1.0 / (1 << 20);
    const double rate = answers_compute(node, formula_of_rate(total->column->event));
    AUTO_FREE char *shown = isnan(rate) ? alloc_text("-") : alloc_format("%.1f", rate * factor);

    for (size_t i = 0; i < COUNT_OF(titles); i++)
        title = strcmp(titles[i][0], total->column->event) == 0 ? titles[i][1] : title;
    fprintf(out, "%18s %-6s %-18s the %s, %.0Lf %s in %.1f s", shown, is_energy ? "W" : "MiB/s", title, whose,
            total->value * factor, is_energy ? "joules of energy" : "MiB", node->elapsed);
    if (total->lacks)
        fprintf(out, ", too low: %s", total_why_partial(total));
    fputc('\n', out);
}

static void print_node(const struct report *node, bool has_several, FILE *out)
{
    const char *title = has_several ? "\nThe whole nodes, with their other jobs:\n"
                                    : "\nThe whole node, with its other jobs:\n";

    vec_for_each (const struct total, total, &node->totals) {
        if (isnan(total->value))
            continue;
        fputs(title, out);
        title = "";
        print_node_total(node, total, has_several ? "nodes'" : "node's", out);
    }
}

/* An event that is there only for a product has a line only if that says something new. */
static void print_totals(const struct report *report, FILE *out)
{
    const struct total *last = NULL;

    vec_for_each (const struct total, total, &report->totals) {
        const bool is_as_last =
            last && total->lacks == last->lacks &&
            strcmp(total->why_none ? total->why_none : "", last->why_none ? last->why_none : "") == 0;

        if (!total_is_shown(total) || (is_as_last && events_is_of_fraction(total->column->event)))
            continue;
        print_total(report, total, out);
        last = total;
    }
}

static void print_metrics(const struct report *report, FILE *out)
{
    vec_for_each (const struct metric_value, metric, &report->metrics) {
        AUTO_FREE char *spread = describe_spread(report, metric->value, metric->stddev);

        fputs(metric_index == 0 ? "\n" : "", out);
        if (isnan(metric->value))
            fprintf(out, "%18s ", "<no value>");
        else
            fprintf(out, "%'18.*f ", metric_value_decimals(metric->value), metric->value);
        output_line(out, "%-6s %-25s %-*s%s", metric->unit, metric->name, *spread ? 14 : 0, spread,
                    metric->why_none   ? metric->why_none
                    : metric->past > 0 ? "! past its threshold"
                                       : "");
    }
}

static void print_answers(const struct report *report, FILE *out)
{
    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++) {
        const struct answer_form *form = &answer_forms[answer];

        if (!isnan(report->answers[answer]))
            output_line(out, "%18.2f %-6s %s %s", report->answers[answer] * form->factor, form->unit,
                        form->title, print_job_remark(report, answer));
    }
}

static void print_facts(const struct job_facts *job, FILE *out)
{
    if (job->user || !isnan(fmax(job->cpus, job->energy.joules)))
        fputc('\n', out);
    if (job->user)
        output_line(out, "%18s %-6s %s", job->user, "", "is its user");
    if (!isnan(job->cpus))
        fprintf(out, "%18.0f %-6s %s\n", job->cpus, "", "CPUs were given to it");
    if (!isnan(facts_share_used(job)))
        fprintf(out, "%18.2f %-6s of them were used, and %.2f CPU-hours were idle\n",
                100 * facts_share_used(job), "%", facts_idle_hours(job));
    if (!isnan(job->energy.joules))
        fprintf(out, "%'18.0f %-6s %s%s\n", job->energy.joules, "joules",
                "estimated share of the CPU packages' energy",
                job->energy.is_partial ? ", of the parts that were sampled" : "");
}

static void print_parts(const struct job_facts *job, FILE *out)
{
    AUTO_FREE_ITEMS struct vec marks = {0};

    fputc('\n', out);
    print_job_table(&job->parts, fields_of_parts(job), out);
    fields_explain_marks(&job->parts, &marks);
    vec_for_each (const char, mark, &marks)
        output_line(out, "%s", mark);
    vec_for_each (const struct report, part, &job->parts) {
        if (part->metrics.count == 0)
            continue;
        fputc('\n', out);
        output_line(out, "On %s:", part->job->title);
        print_metrics(part, out);
    }
}

static void print_sentences(const struct report *report, FILE *out)
{
    AUTO_FREE char *energy = report->job ? print_job_energy(report->job) : NULL;

    output_line(out, "%s", report->bound);
    if (report->job && report->job->imbalance)
        output_line(out, "%s", report->job->imbalance);
    vec_for_each (const char, note, &report->notes)
        output_line(out, "%s", note);
    if (energy)
        output_line(out, "%s", energy);
    if (report->usage && report->usage->left_out)
        output_line(out, "Left out: %s", report->usage->left_out);
}

void print_report_text(const struct report *report, FILE *out)
{
    (report->usage ? print_title_of_stat : print_title_of_job)(report, out);
    fputc('\n', out);
    print_totals(report, out);
    fputc('\n', out);
    print_times(report, out);
    print_answers(report, out);
    print_metrics(report, out);
    if (report->job)
        print_facts(report->job, out);
    if (report->job && report->job->parts.count > 1)
        print_parts(report->job, out);
    if (report->usage && report->usage->threads)
        print_threads_text(report->usage->threads, out);
    fputc('\n', out);
    print_sentences(report, out);
    if (report->node)
        print_node(report->node, report->job && report->job->parts.count > 1 && !report->job->pod, out);
}
