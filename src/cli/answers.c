#include "cli/answers.h"

#include <math.h>

#include "cli/events.h"

/* Below this use of a CPU, a faster CPU would not halve the time. */
#define MOSTLY_WAITS 0.5
#define MOSTLY_RETIRES 0.5
/* A miss in the last level takes some hundreds of cycles. */
#define MANY_LLC_MISSES 1.0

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
};

static bool has_gap(const struct total *total)
{
    return total->lacks & LACKS_STRETCH;
}

/* Of the names of one event, one with no gap is best. */
static const struct total *find_total(const struct report *report, const char *event)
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
    const struct total *above = find_total(report, formula->above);
    const struct total *below = formula->below ? find_total(report, formula->below) : NULL;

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

static char *describe_slots(const struct report *report)
{
    const double retiring = report->answers[ANSWER_RETIRING];
    const double speculation = report->answers[ANSWER_BAD_SPECULATION];
    const double front = report->answers[ANSWER_FRONT_END];
    const double back = report->answers[ANSWER_BACK_END];
    const double misses = report->answers[ANSWER_MPKI_LLC];

    if (isnan(retiring + speculation + front + back))
        return NULL;
    if (retiring >= MOSTLY_RETIRES)
        return alloc_format(
            "its own work: %.0f%% of the slots retire, so only fewer instructions would help much",
            100 * retiring);
    if (front > back && front >= speculation)
        return alloc_format("the front end: %.0f%% of the slots wait for instructions", 100 * front);
    if (speculation > back)
        return alloc_format("bad speculation: %.0f%% of the slots do work that is thrown away",
                            100 * speculation);
    return alloc_format("the back end: %.0f%% of the slots wait for data or for an execution unit%s",
                        100 * back,
                        isnan(misses)               ? ""
                        : misses >= MANY_LLC_MISSES ? ", and its cache misses point to memory"
                                                    : ", and it seldom misses the last-level cache");
}

static char *describe_bound(const struct report *report)
{
    const double cpus = report->answers[ANSWER_CPUS];
    AUTO_FREE char *slots = describe_slots(report);

    if (cpus < MOSTLY_WAITS)
        return alloc_format(
            "It mostly waits, as for a disk, the network, a lock or a free CPU: it uses %.0f%% of one CPU.",
            100 * cpus);
    if (!slots)
        return alloc_format("What bounds it is not known, as %s.",
                            find_total(report, "topdown_slots")
                                ? "its counts of the group topdown are not complete"
                                : "it has no counts of the group topdown");
    if (isnan(cpus))
        return alloc_format(
            "It may mostly wait; task-clock was not counted for all of the time, so that is not "
            "known. On a CPU it is limited by %s.",
            slots);
    return alloc_format("It is bound by %s.", slots);
}

void answers_work_out(struct report *report)
{
    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++)
        report->answers[answer] = answers_compute(report, formula_named(answer_forms[answer].name));
    if (isnan(report->answers[ANSWER_CPUS]) && report->elapsed > 0)
        report->answers[ANSWER_CPUS] = seconds_on_cpus(report) / report->elapsed;
    free(report->bound);
    report->bound = describe_bound(report);
}
