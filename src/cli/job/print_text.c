#include "cli/job/print.h"

#include "cli/output.h"
#include "cli/pod_names.h"

static char *safe_cell(const struct field *field, const struct report *row)
{
    AUTO_FREE char *cell = row ? fields_cell(field, row) : alloc_text(field->heading);

    return output_safe(cell);
}

/* The row NULL has the headings. */
static void print_row(const struct vec *shown, const int *widths, const struct report *row, FILE *out)
{
    AUTO_FREE char *line = NULL;

    vec_for_each (const struct field, field, shown) {
        AUTO_FREE char *cell = safe_cell(field, row);

        alloc_append(&line, "%*s  ", field->text ? -widths[field_index] : widths[field_index], cell);
    }
    output_line(out, "%s", line);
}

void print_job_table(const struct vec *rows, enum rows kind, FILE *out)
{
    AUTO_CLEAR struct vec shown = {0};

    for (const struct field *field = fields; field->name; field++)
        if (field->tables & kind)
            vec_append(&shown, field);

    AUTO_FREE int *widths = alloc_array(shown.count, sizeof(*widths));
    vec_for_each (const struct field, field, &shown) {
        for (size_t i = 0; i <= rows->count; i++) {
            AUTO_FREE char *cell = safe_cell(field, i < rows->count ? rows->items[i] : NULL);

            widths[field_index] = MAX(widths[field_index], (int)strlen(cell));
        }
    }
    print_row(&shown, widths, NULL, out);
    vec_for_each (const struct report, row, rows)
        print_row(&shown, widths, row, out);
}

void print_jobs_text(const struct job_list *list)
{
    AUTO_FREE_ITEMS struct vec notes = {0};

    if (list->rows->count > 0)
        print_job_table(list->rows, ROWS_OF_JOBS, stdout);
    fields_explain_marks(list->rows, &notes);
    if (list->account.of_chosen > 0)
        vec_append(&notes, alloc_format("The energy is an estimate, for the CPU packages: " ENERGY_METHOD
                                        ". Of the %.2f kJ that the nodes measured, %.2f are the shares of "
                                        "all jobs, and %.2f are no job's.",
                                        account_measured(list->account) / 1000,
                                        list->account.of_chosen / 1000, list->account.unshared / 1000));
    text_append_copies(&notes, list->notes);
    if (list->rows->count > 0 && notes.count > 0)
        putchar('\n');
    vec_for_each (const char, note, &notes)
        output_line(stdout, "%s", note);
}

char *print_job_subject(const struct report *report)
{
    const struct job_facts *facts = report->job;

    if (facts->parts.count < 2)
        return alloc_text(pod_names_title(report->name));
    if (facts->pod)
        return alloc_format("%zu containers of %s", facts->parts.count, facts->pod);
    return alloc_format("%s%s on %zu nodes", facts->id ? "job " : "", facts->id ? facts->id : report->name,
                        facts->parts.count);
}

const char *print_job_remark(const struct report *report, enum answer answer)
{
    const bool is_rate = answer == ANSWER_CPUS || answer == ANSWER_FLOPS;

    return is_rate && report->job && facts_has_low_rates(report->job) ? "(of the parts that were sampled)"
                                                                      : "";
}

char *print_job_energy(const struct job_facts *facts)
{
    if (isnan(facts->energy.joules))
        return NULL;
    return alloc_format("Its energy is an estimate: " ENERGY_METHOD
                        ". While it ran the CPU packages used %.0f joules: "
                        "%.0f are its share, %.0f other jobs', and %.0f no job's.",
                        account_measured(facts->account), facts->account.of_chosen, facts->account.of_others,
                        facts->account.unshared);
}
