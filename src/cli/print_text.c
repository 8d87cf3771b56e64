#include <math.h>

#include "cli/answers.h"
#include "cli/events.h"
#include "cli/output.h"
#include "cli/print.h"

static char *describe_value(const struct total *total)
{
    if (isnan(total->value))
        return alloc_text("<not counted>");
    if (total->column->is_time)
        return alloc_format("%'.2Lf", total->value / MILLISECOND);
    return alloc_format(total->value == floorl(total->value) ? "%'.0Lf" : "%'.2Lf", total->value);
}

static char *describe_remarks(const struct total *total)
{
    const char *whose = total->column->is_of_machine ? "the whole machine's" : "";

    if (isnan(total->value))
        return alloc_text(total->why_none ? total->why_none : "");
    if (total->lacks)
        return alloc_format("%s%stoo low: %s", whose, *whose ? ", " : "", total_why_partial(total));
    return alloc_format("(%.2f%%) %s", floor(total_percent_measured(total) * 100) / 100, whose);
}

static void print_total(const struct total *total, FILE *out)
{
    AUTO_FREE char *value = describe_value(total);
    AUTO_FREE char *label = events_label(total->column->event);
    AUTO_FREE char *remarks = describe_remarks(total);

    /* The locale's separator of thousands need not be ASCII. */
    fprintf(out, "%18s ", value);
    output_line(out, "%-6s %-25s %s", total->column->is_time ? "msec" : total->column->unit, label, remarks);
}

static void print_title(const struct report *report, FILE *out)
{
    if (report->usage) {
        AUTO_FREE char *words = text_join(report->usage->words, " ");

        fputc('\n', out);
        output_line(out, "Counts for '%s', and the share of time that each was measured:", words);
        return;
    }

    AUTO_FREE char *start = source_date(report->start);
    AUTO_FREE char *end = source_date(isnan(report->end) ? report->start : report->end);
    if (report->is_window)
        output_line(out, "Counts for %s from %s to %s:", report->name, start, end);
    else
        output_line(out, "Counts for %s since %s%s:", report->name, isnan(report->elapsed) ? "about " : "",
                    start);
}

static void print_times(const struct report *report, FILE *out)
{
    if (report->usage)
        fprintf(out, "%18.6f s      elapsed\n%18.6f s      user\n%18.6f s      system\n", report->elapsed,
                report->usage->user, report->usage->system);
    else if (!isnan(report->elapsed))
        fprintf(out, "%18.3f s      elapsed\n", report->elapsed);
}

static void print_node_total(const struct report *node, const struct total *total, FILE *out)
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
    fprintf(out, "%18s %-6s %-18s the node's, %.0Lf %s in %.1f s", shown, is_energy ? "W" : "MiB/s", title,
            total->value * factor, is_energy ? "joules of energy" : "MiB", node->elapsed);
    if (total->lacks)
        fprintf(out, ", too low: %s", total_why_partial(total));
    fputc('\n', out);
}

static void print_node(const struct report *node, FILE *out)
{
    const char *title = "\nThe whole node, with its other jobs:\n";

    vec_for_each (const struct total, total, &node->totals) {
        if (isnan(total->value))
            continue;
        fputs(title, out);
        title = "";
        print_node_total(node, total, out);
    }
}

void print_report_text(const struct report *report, FILE *out)
{
    print_title(report, out);
    fputc('\n', out);
    vec_for_each (const struct total, total, &report->totals)
        if (total_is_shown(total))
            print_total(total, out);
    fputc('\n', out);
    print_times(report, out);
    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++) {
        const struct answer_form *form = &answer_forms[answer];

        if (!isnan(report->answers[answer]))
            fprintf(out, "%18.2f %-6s %s\n", report->answers[answer] * form->factor, form->unit, form->title);
    }
    fprintf(out, "\n%s\n", report->bound);
    vec_for_each (const char, note, &report->notes)
        output_line(out, "%s", note);
    if (report->usage && report->usage->left_out)
        output_line(out, "Left out: %s", report->usage->left_out);
    if (report->node)
        print_node(report->node, out);
}
