#include "cli/job/fields.h"

#include "cli/output.h"

#define OF_SLURM (ROWS_OF_JOBS | ROWS_OF_NODES)
#define ALL (OF_SLURM | ROWS_OF_CONTAINERS)

static const char *id_of(const struct report *row)
{
    return row->job->id;
}

static const char *title_of(const struct report *row)
{
    return row->job->title;
}

static const char *user_of(const struct report *row)
{
    return row->job->user;
}

static const char *bound_of(const struct report *row)
{
    return row->bound_word;
}

static double nodes_of(const struct report *row)
{
    return (double)row->job->hosts.count;
}

static double cpus_of(const struct report *row)
{
    return row->job->cpus;
}

static double elapsed_of(const struct report *row)
{
    return row->elapsed;
}

static double in_use_of(const struct report *row)
{
    return row->answers[ANSWER_CPUS];
}

static double used_of(const struct report *row)
{
    return 100 * facts_share_used(row->job);
}

static double idle_of(const struct report *row)
{
    return facts_idle_hours(row->job);
}

static double ipc_of(const struct report *row)
{
    return row->answers[ANSWER_IPC];
}

static double flops_of(const struct report *row)
{
    return row->answers[ANSWER_FLOPS] / 1e9;
}

static double energy_of(const struct report *row)
{
    return row->job->energy.joules / 1000;
}

const struct field fields[] = {
    {"id", "JOB", ROWS_OF_JOBS, 0, NULL, id_of},
    {"host", "NODE", ROWS_OF_NODES, 0, NULL, title_of},
    {"container", "CONTAINER", ROWS_OF_CONTAINERS, 0, NULL, title_of},
    {"user", "USER", ROWS_OF_JOBS, 0, NULL, user_of},
    {"nodes", "NODES", ROWS_OF_JOBS, 0, nodes_of, NULL},
    {"elapsed", "ELAPSED", ALL, -1, elapsed_of, NULL},
    {"cpus", "CPUS", OF_SLURM, 0, cpus_of, NULL},
    {"busy", "BUSY", ALL, 2, in_use_of, NULL},
    {"used", "USED%", OF_SLURM, 0, used_of, NULL},
    {"idle", "IDLE-CPU-H", ROWS_OF_JOBS, 2, idle_of, NULL},
    {"ipc", "IPC", ALL, 2, ipc_of, NULL},
    {"bound", "BOUND", ALL, 0, NULL, bound_of},
    {"flops", "GFLOPS", ALL, 2, flops_of, NULL},
    {"energy", "EST.ENERGY/kJ", ALL, 2, energy_of, NULL},
    {0},
};

const struct field *fields_find(const char *name)
{
    AUTO_FREE char *names = NULL;

    for (const struct field *field = fields; field->name; field++) {
        if (!(field->tables & ROWS_OF_JOBS))
            continue;
        if (strcasecmp(field->name, name) == 0 || strcasecmp(field->heading, name) == 0)
            return field;
        alloc_append(&names, "%s%s", names ? ", " : "", field->name);
    }
    output_fail("%s is no column; --sort takes %s", reason_quote(name).text, names);
}

int fields_compare(const struct field *field, const struct report *left, const struct report *right)
{
    if (field->number)
        return COMPARE(fmax(field->number(right), -1), fmax(field->number(left), -1));

    const char *of_left = field->text(left);
    const char *of_right = field->text(right);
    return of_left && of_right ? strverscmp(of_left, of_right) : COMPARE(!of_left, !of_right);
}

static bool is_too_low(const struct report *row)
{
    return report_lacks(row) & ~(unsigned int)LACKS_NODE;
}

static bool has_partial_energy(const struct report *row)
{
    return row->job->energy.is_partial && !isnan(row->job->energy.joules);
}

char *fields_cell(const struct field *field, const struct report *row)
{
    if (field->text == id_of || field->text == title_of)
        return alloc_format("%s%s%s", field->text(row), is_too_low(row) ? "*" : "",
                            row->job->may_lack_nodes ? "?" : "");
    if (field->text)
        return alloc_text(field->text(row) ? field->text(row) : "-");

    const double number = field->number(row);
    const long seconds = field->decimals < 0 && number < 1e15 ? lround(number) : 0;
    if (isnan(number))
        return alloc_text("-");
    if (field->decimals < 0)
        return alloc_format("%ld:%02ld:%02ld", seconds / 3600, seconds / 60 % 60, seconds % 60);
    return alloc_format("%s%.*f", field->number == energy_of && has_partial_energy(row) ? ">" : "",
                        field->decimals, number);
}

void fields_explain_marks(const struct vec *rows, struct vec *notes)
{
    bool has_low = false, has_unsure = false, has_partial = false;

    vec_for_each (const struct report, row, rows) {
        has_low = has_low || is_too_low(row);
        has_unsure = has_unsure || row->job->may_lack_nodes;
        has_partial = has_partial || has_partial_energy(row);
    }
    if (has_low)
        vec_append(notes, alloc_text("* Some of its counts lack a part, and are too low."));
    if (has_unsure)
        vec_append(
            notes,
            alloc_text("? Some node has no samples of its time. If it ran there, its figures are too low."));
    if (has_partial)
        vec_append(notes, alloc_text("> The energy is of only a part of its time."));
}
