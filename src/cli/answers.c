#include "cli/answers.h"

#include <math.h>

#include "cli/events.h"

const struct answer_form answer_forms[ANSWER_COUNT] = {
    {"cpus", 1, "", "CPUs in use", NULL},
    {"ipc", 1, "", "instructions per cycle (IPC)", NULL},
    {"frequency", 1e-9, "GHz", "clock rate", NULL},
    {"topdown.retiring", 100, "%", "retiring", "retiring%"},
    {"topdown.bad_speculation", 100, "%", "bad speculation", "bad-spec%"},
    {"topdown.frontend_bound", 100, "%", "front-end bound", "front-end%"},
    {"topdown.backend_bound", 100, "%", "back-end bound", "back-end%"},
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

double answers_compute(const struct report *report, const struct formula *formula)
{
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
