#include "cli/answers.h"

#include <math.h>

#include "cli/events.h"

const struct answer_form answer_forms[ANSWER_COUNT] = {
    {"cpus", 1, "", "CPUs in use", NULL},
    {"ipc", 1, "", "instructions per cycle (IPC)", NULL},
    {"frequency", 1e-9, "GHz", "clock rate", NULL},
    {"topdown.retiring", 100, "%", "retiring", "retiring%"},
    {"topdown.heavy_operations", 100, "%", "  heavy operations", "heavy%"},
    {"topdown.light_operations", 100, "%", "  light operations", "light%"},
    {"topdown.bad_speculation", 100, "%", "bad speculation", "bad-spec%"},
    {"topdown.branch_mispredicts", 100, "%", "  branch mispredicts", "mispred%"},
    {"topdown.machine_clears", 100, "%", "  machine clears", "clears%"},
    {"topdown.frontend_bound", 100, "%", "front-end bound", "front-end%"},
    {"topdown.fetch_latency", 100, "%", "  fetch latency", "fetch-lat%"},
    {"topdown.fetch_bandwidth", 100, "%", "  fetch bandwidth", "fetch-bw%"},
    {"topdown.backend_bound", 100, "%", "back-end bound", "back-end%"},
    {"topdown.memory_bound", 100, "%", "  memory bound", "memory%"},
    {"topdown.core_bound", 100, "%", "  core bound", "core%"},
    {"stalled.l1", 100, "%", "of the cycles stalled on L1", "L1%"},
    {"stalled.l2", 100, "%", "of the cycles stalled on L2", "L2%"},
    {"stalled.l3", 100, "%", "of the cycles stalled on L3", "L3%"},
    {"stalled.dram", 100, "%", "of the cycles stalled on DRAM", "DRAM%"},
    {"stalled.store", 100, "%", "of the cycles stalled on stores", "store%"},
    {"branch_miss_ratio", 100, "%", "of branches mispredicted", NULL},
    {"mpki.branch", 1, "MPKI", "mispredicted branches", "br-MPKI"},
    {"mpki.l1d", 1, "MPKI", "L1 data cache misses", "L1D-MPKI"},
    {"mpki.llc", 1, "MPKI", "last-level cache misses", "LLC-MPKI"},
    {"mpki.dtlb", 1, "MPKI", "data TLB misses", "dTLB-MPKI"},
    {"flops", 1e-9, "GFLOPS", "floating-point rate", NULL},
    {"waiting.cpu", 100, "%", "of the time waiting for a CPU", NULL},
    {"waiting.throttled", 100, "%", "of the time throttled", NULL},
    {"waiting.blocked", 100, "%", "of the time blocked", NULL},
};

static bool has_gap(const struct total *total)
{
    return total->lacks & LACKS_STRETCH;
}

const struct total *answers_find_total(const struct report *report, const char *event)
{
    const struct total *found = NULL;

    vec_for_each (const struct total, total, &report->totals)
        if (!isnan(total->value) && events_are_one(event, total->column->event) &&
            (!found || (has_gap(found) && !has_gap(total))))
            found = total;
    return found;
}

static double number_of(const struct total *total)
{
    return (double)(total->column->is_time ? total->value / SECOND : total->value);
}

/* Two totals that lack the same part of the time still have a true ratio. */
static bool cover_the_same_time(const struct total *a, const struct total *b)
{
    if (a->column->is_of_machine != b->column->is_of_machine)
        return false;
    if (!has_gap(a) || !has_gap(b))
        return has_gap(a) == has_gap(b);
    return a->enabled > 0 && fabs((double)a->enabled - (double)b->enabled) <= (double)a->enabled / 100;
}

static double count_of(void *report, const struct expr *named)
{
    return number_of(answers_find_total(report, named->name));
}

static double compute_product(const struct report *report, const struct formula *formula)
{
    const struct total *below = answers_find_total(report, formula->below);
    AUTO_CLEAR struct vec events = {0};

    formula_list_events(formula, &events);
    vec_for_each (const char, event, &events) {
        const struct total *total = answers_find_total(report, event);

        if (!total || !below || !(below->value > 0) || !cover_the_same_time(total, below))
            return NAN;
    }

    const double above = number_of(answers_find_total(report, formula->above));
    const double fraction = expr_evaluate(formula_fraction(formula), count_of, (void *)report);
    const double rest = fraction > 1 ? 0 : 1 - fraction;
    /* A part of nothing is nothing, even if the fraction has no divisor. */
    const double part = above == 0 ? 0 : above * (formula->takes_rest ? rest : 1 - rest);
    return (part + (formula->added ? number_of(answers_find_total(report, formula->added)) : 0)) /
           number_of(below);
}

bool answers_has_events(const struct vec *columns, enum answer answer)
{
    AUTO_CLEAR struct vec events = {0};
    size_t found = 0;

    formula_list_events(formula_named(answer_forms[answer].name), &events);
    vec_for_each (const char, event, &events) {
        bool is_there = false;

        vec_for_each (const struct column, column, columns)
            is_there =
                is_there || (events_are_one(event, column->event) && (event_index > 0 || !column->is_hidden));
        found += is_there;
    }
    return found == events.count;
}

double answers_compute(const struct report *report, const struct formula *formula)
{
    if (formula->fraction)
        return compute_product(report, formula);

    const struct total *above = answers_find_total(report, formula->above);
    const struct total *below = formula->below ? answers_find_total(report, formula->below) : NULL;

    if (above && below && below->value > 0 && cover_the_same_time(above, below))
        return formula->factor * number_of(above) / number_of(below);
    if (above && !formula->below && !has_gap(above) && report->elapsed > 0)
        return formula->factor * number_of(above) / report->elapsed;
    return NAN;
}

/* Without task-clock, the time for which a hardware event was enabled tells the same. */
static double seconds_on_cpus(const struct report *report)
{
    vec_for_each (const struct total, total, &report->totals)
        if (!isnan(total->value) && !has_gap(total) && !total->column->is_of_machine && total->enabled > 0)
            return (double)total->enabled / SECOND;
    return report->usage ? report->usage->user + report->usage->system : NAN;
}

void answers_work_out(struct report *report)
{
    const struct waiting_shares waiting = waiting_shares(&report->waiting);
    double *answers = report->answers;

    for (enum answer answer = 0; answer < ANSWER_WAITING_CPU; answer++)
        answers[answer] = answers_compute(report, formula_named(answer_forms[answer].name));
    if (isnan(answers[ANSWER_CPUS]) && report->elapsed > 0)
        answers[ANSWER_CPUS] = seconds_on_cpus(report) / report->elapsed;
    if (report->idle != 0)
        answers[ANSWER_CPUS] -=
            isnan(report->idle) ? NAN : fmin(answers[ANSWER_CPUS], report->idle / report->elapsed);
    answers[ANSWER_WAITING_CPU] = waiting.cpu;
    answers[ANSWER_WAITING_THROTTLED] = waiting.throttled;
    answers[ANSWER_WAITING_BLOCKED] = waiting.blocked;
}
