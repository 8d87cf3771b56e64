/* A job's report as one HTML file. It has no script and no link, so it is safe to open and to pass on. */
#include <locale.h>
#include <stdarg.h>

#include "cli/answers.h"
#include "cli/events.h"
#include "cli/job/chart.h"
#include "cli/job/print.h"
#include "cli/output.h"
#include "cli/source.h"

#define GIB (1.0 / (1 << 30))

enum {
    /* Nobody looks through more, and the file must fit in a mail. */
    NODES_DRAWN = 64
};

static const char head[] =
    "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
    "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:#222;background:#fff;max-width:76em;margin:1em "
    "auto;padding:0 1em;"
    "overflow-wrap:anywhere}\n"
    "h1{font-size:1.5em;margin:0}h2{font-size:1.15em;margin:1.4em 0 .4em}h3{font-size:1em;margin:1em 0 "
    ".2em}\n"
    ".said{font-size:1.1em;border-left:4px solid #0072b2;padding-left:.7em}.note,.legend{color:#555}\n"
    ".facts{display:flex;flex-wrap:wrap;gap:.5em 2em}.facts b{display:block;font-size:1.3em}\n"
    ".scroll{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.2em .6em;border-bottom:1px solid "
    "#ddd;text-align:right;white-space:nowrap}.text{text-align:left}\n"
    ".charts{display:grid;grid-template-columns:repeat(auto-fill,minmax(14em,1fr));gap:.4em .8em}\n"
    "figure{margin:0}figcaption,.legend{font-size:.85em}.wide{max-width:30em}.legend "
    "span{white-space:nowrap}\n"
    "svg{display:block;width:100%}text{font-size:12px;fill:#555}.wide text{font-size:8px}\n"
    ".c0{color:#0072b2}.c1{color:#d55e00}.c2{color:#e6b800}.c3{color:#009e73}\n"
    "i{display:inline-block;width:.8em;height:.8em;margin-right:.25em;background:currentColor}\n"
    ".line{fill:none;stroke:currentColor;stroke-width:1.6}.area{fill:currentColor}.grid{stroke:#ddd}\n"
    ".limit{stroke:#555;stroke-dasharray:4}.dots{stroke:currentColor;stroke-width:4;stroke-linecap:round;"
    "opacity:.6}\n"
    "</style>\n";

static const struct chart charts[] = {
    {"CPUs in use", COURSE_CPUS, 1, 1, false, false, {NULL}},
    {"IPC", COURSE_IPC, 1, 1, false, false, {NULL}},
    {"Top-down, % of the slots",
     COURSE_RETIRING,
     4,
     100,
     true,
     false,
     {"retiring", "bad speculation", "front end", "back end"}},
    {"Memory traffic of the node, GiB/s", COURSE_MEMORY_READ, 2, GIB, false, true, {"read", "written"}},
    {"Power of the CPU packages, W", COURSE_POWER, 1, 1, false, true, {NULL}},
};

/* The tag may have attributes. */
__attribute__((format(printf, 3, 4))) static void print_element(FILE *out, const char *tag,
                                                                const char *format, ...)
{
    AUTO_FREE char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);

    AUTO_FREE char *safe = output_safe(text);
    fprintf(out, "<%s>", tag);
    output_markup(safe, SIZE_MAX, out);
    fprintf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

static void print_heading(const struct report *report, FILE *out)
{
    const struct job_facts *job = report->job;
    AUTO_FREE char *title =
        job->id ? alloc_format("Job %s", job->id) : alloc_text(job->pod ? job->pod : report->name);
    AUTO_FREE char *start = source_date(report->start);
    AUTO_FREE char *end = source_date(report->end);

    if (job->user)
        alloc_append(&title, " of %s", job->user);
    fputs(head, out);
    print_element(out, "title", "%s", title);
    fputs("</head><body>\n", out);
    print_element(out, "h1", "%s", title);
    print_element(out, "p class='note'", "From %s to %s, %s %zu %s%s.", start, end, job->pod ? "in" : "on",
                  job->parts.count, job->pod ? "container" : "node", job->parts.count > 1 ? "s" : "");
    print_element(out, "p class='said'", "%s", report->bound);
    if (job->imbalance)
        print_element(out, "p class='said'", "%s", job->imbalance);
}

static void print_fact(double value, int decimals, const char *unit, const char *words, bool is_low,
                       FILE *out)
{
    if (!isnan(value))
        fprintf(out, "<div><b>%s%.*f%s</b>%s</div>\n", is_low ? "at least " : "", decimals, value, unit,
                words);
}

static void print_facts(const struct report *report, FILE *out)
{
    const struct job_facts *job = report->job;

    fputs("<div class='facts'>\n", out);
    print_fact(job->cpus, 0, "", "CPUs given", job->may_lack_nodes, out);
    print_fact(100 * facts_share_used(job), 0, "%", "of them used", false, out);
    print_fact(facts_idle_hours(job), 2, "", "idle CPU-hours", job->may_lack_nodes || job->lacks_time, out);
    print_fact(report->answers[ANSWER_IPC], 2, "", "instructions per cycle", false, out);
    print_fact(report->answers[ANSWER_FLOPS] / 1e9, 2, "", "GFLOPS", facts_has_low_rates(job), out);
    print_fact(job->energy.joules / 1000, 2, " kJ", "of energy, an estimate", job->energy.is_partial, out);
    fputs("</div>\n", out);
}

static void print_nodes(const struct report *report, FILE *out)
{
    const struct vec *parts = &report->job->parts;
    const enum rows kind = fields_of_parts(report->job);
    AUTO_FREE char *energy = print_job_energy(report->job);
    AUTO_FREE_ITEMS struct vec notes = {0};

    fprintf(out, "<h2>%s</h2>\n<div class='scroll'><table>\n", report->job->pod ? "Containers" : "Nodes");
    for (size_t i = 0; i <= parts->count; i++) {
        fputs("<tr>", out);
        for (const struct field *field = fields; field->name; field++) {
            AUTO_FREE char *cell =
                i > 0 && field->tables & kind ? fields_cell(field, parts->items[i - 1]) : NULL;

            if (cell)
                print_element(out, field->text ? "td class='text'" : "td", "%s", cell);
            else if (field->tables & kind)
                print_element(out, field->text ? "th class='text'" : "th", "%s", field->heading);
        }
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
    fields_explain_marks(parts, &notes);
    text_append_copies(&notes, &report->notes);
    vec_for_each (const char, note, &notes)
        print_element(out, "p class='note'", "%s", note);
    if (energy)
        print_element(out, "p class='note'", "%s", energy);
}

static const struct vec *moments_of(const struct chart *chart, const struct report *part)
{
    return chart->is_of_machine ? part->job->of_machine : &part->job->moments;
}

static int compare_use(const void *a, const void *b)
{
    return COMPARE(fmax((*(const struct report *const *)b)->answers[ANSWER_CPUS], -1),
                   fmax((*(const struct report *const *)a)->answers[ANSWER_CPUS], -1));
}

/* Of many, those that use the most CPUs and those that use the fewest. */
static void choose_parts(const struct vec *parts, struct vec *drawn)
{
    vec_append_all(drawn, parts);
    if (parts->count <= NODES_DRAWN)
        return;
    vec_sort(drawn, compare_use);
    memmove(drawn->items + NODES_DRAWN / 2, drawn->items + parts->count - NODES_DRAWN / 2,
            NODES_DRAWN / 2 * sizeof(*drawn->items));
    drawn->count = NODES_DRAWN;
}

/* All nodes have the same scales, so that they can be compared. */
static void print_charts(const struct report *report, const struct vec *drawn, FILE *out)
{
    double highest[COUNT_OF(charts)];
    AUTO_FREE char *missing = NULL;

    for (size_t i = 0; i < COUNT_OF(charts); i++) {
        highest[i] = NAN;
        vec_for_each (const struct report, part, drawn)
            highest[i] = fmax(highest[i], chart_highest(&charts[i], moments_of(&charts[i], part)));
        if (isnan(highest[i]))
            alloc_append(&missing, "%s%.*s", missing ? "; " : "", (int)strcspn(charts[i].title, ","),
                         charts[i].title);
    }
    vec_for_each (const struct report, part, isnan(highest[0]) ? &(struct vec){0} : drawn)
        highest[0] = fmax(highest[0], part->job->cpus);
    fputs("<h2>Over time</h2>\n", out);
    if (missing)
        print_element(out, "p class='note'", "Not counted, and so not drawn: %s.", missing);
    if (drawn->count < report->job->parts.count)
        print_element(out, "p class='note'", "These are the %d busiest, and the %d least busy.",
                      NODES_DRAWN / 2, NODES_DRAWN / 2);
    vec_for_each (const struct report, part, drawn) {
        print_element(out, "h3", "%s", part->job->title);
        fputs("<div class='charts'>\n", out);
        for (size_t i = 0; i < COUNT_OF(charts); i++)
            if (!isnan(highest[i]))
                chart_print(&charts[i], moments_of(&charts[i], part),
                            (struct window){report->start, report->end}, highest[i],
                            i == 0 ? part->job->cpus : NAN, out);
        fputs("</div>\n", out);
    }
}

/* For the intervals that the job and the node have in common. */
static void add_dots(const struct job_facts *part, struct vec *dots)
{
    size_t next = 0;

    vec_for_each (const struct moment, own, &part->moments) {
        while (next < part->of_machine->count &&
               ((const struct moment *)part->of_machine->items[next])->end < own->end)
            next++;
        if (next == part->of_machine->count)
            return;

        const struct moment *node = part->of_machine->items[next];
        const struct dot dot = {(node->values[COURSE_MEMORY_READ] + node->values[COURSE_MEMORY_WRITE]) * GIB,
                                own->values[COURSE_FLOPS] / 1e9};
        if (!isnan(dot.x + dot.y) &&
            fabs(own->start - node->start) + fabs(own->end - node->end) <= (node->end - node->start) / 20)
            vec_append(dots, ALLOC_COPY(dot));
    }
}

static void print_flops_and_traffic(const struct vec *drawn, FILE *out)
{
    AUTO_FREE_ITEMS struct vec dots = {0};
    size_t alone = 0;

    vec_for_each (const struct report, part, drawn) {
        if (part->job->was_alone)
            add_dots(part->job, &dots);
        alone += part->job->was_alone;
    }
    fputs("<h2>FLOPS against memory traffic</h2>\n", out);
    if (alone == 0)
        print_element(
            out, "p class='note'",
            "Not drawn: other work ran on its nodes, and memory traffic is known only for a whole node.");
    else if (dots.count == 0)
        print_element(out, "p class='note'",
                      "Not drawn: it takes FP_OPS, the group memory, and a job that lasts from one sample to "
                      "the next.");
    else
        print_element(
            out, "p class='note'",
            "A dot is an interval on one of the nodes that it had alone (%zu of %zu). If the "
            "dots gather at the most traffic that a node can carry, it is bound by the memory's bandwidth.",
            alone, drawn->count);
    if (dots.count > 0)
        chart_print_dots(&dots, "GiB/s, read and written", "GFLOPS", out);
}

static void print_line(const char *name, const char *value, const char *unit, const char *remark, FILE *out)
{
    fputs("<tr>", out);
    print_element(out, "td", "%s", value);
    print_element(out, "td class='text'", "%s", unit);
    print_element(out, "td class='text'", "%s", name);
    print_element(out, "td class='text'", "%s", remark);
    fputs("</tr>\n", out);
}

static void print_counts(const struct report *report, FILE *out)
{
    fputs("<h2>Counts</h2>\n<div class='scroll'><table>\n", out);
    vec_for_each (const struct total, total, &report->totals) {
        AUTO_FREE char *label = events_label(total->column->event);
        AUTO_FREE char *value = total_describe_value(total);
        AUTO_FREE char *remarks = total_describe_remarks(total);

        if (total_is_shown(total) && !events_is_of_fraction(total->column->event))
            print_line(label, value, total->column->is_time ? "msec" : total->column->unit, remarks, out);
    }
    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++) {
        AUTO_FREE char *value = alloc_format("%.2f", report->answers[answer] * answer_forms[answer].factor);

        if (!isnan(report->answers[answer]))
            print_line(answer_forms[answer].title, value, answer_forms[answer].unit,
                       print_job_remark(report, answer), out);
    }
    vec_for_each (const struct metric_value, metric, &report->metrics) {
        AUTO_FREE char *value = alloc_format("%.*f", metric_value_decimals(metric->value), metric->value);

        print_line(metric->name, metric->why_none ? "" : value, metric->unit,
                   metric->why_none ? metric->why_none : "", out);
    }
    fputs("</table></div>\n<p class='note'>A percentage beside a count is the share of the time in which it "
          "was measured.</p>\n",
          out);
}

void print_job_page(const struct report *report, FILE *out)
{
    AUTO_CLEAR struct vec drawn = {0};

    /* SVG takes no decimal comma. */
    setlocale(LC_NUMERIC, "C");
    choose_parts(&report->job->parts, &drawn);
    print_heading(report, out);
    print_facts(report, out);
    print_nodes(report, out);
    if (source_is_archive()) {
        print_charts(report, &drawn, out);
        print_flops_and_traffic(&drawn, out);
    } else {
        print_element(out, "p class='note'",
                      "The agent keeps only totals. For charts, make this page from the archives, with -a.");
    }
    print_counts(report, out);
    fputs("</body></html>\n", out);
}
