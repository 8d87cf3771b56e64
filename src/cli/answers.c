#include "cli/answers.h"

#include <math.h>

#include "cli/events.h"

/* Below this use of a CPU, a faster CPU would not halve the time. */
#define MOSTLY_WAITS 0.5
#define MOSTLY_RETIRES 0.5
/* A miss in the last level takes some hundreds of cycles. */
#define MANY_LLC_MISSES 1.0

#define ONLY(event) ((const char *const[]){event, NULL})

enum answer {
    CPUS,
    IPC,
    FREQUENCY,
    RETIRING,
    BAD_SPECULATION,
    FRONT_END,
    BACK_END,
    BRANCH_MISS_RATIO,
    MPKI_BRANCH,
    MPKI_L1D,
    MPKI_LLC,
    MPKI_DTLB,
    FLOPS,
    ANSWER_COUNT,
};

/* The keys and units are those of papi.derived. */
static const struct formula {
    const char *key;
    const char *const *above;
    const char *const *below; /* NULL for the elapsed seconds */
    double factor;
    double shown_factor;
    const char *shown_unit;
    const char *title;
} formulas[ANSWER_COUNT] = {
    {"cpus", (const char *const[]){"perf.TASK.CLOCK", "perf.CPU.CLOCK", NULL}, NULL, 1e-9, 1, "",
     "CPUs in use"},
    {"ipc", events_instructions, events_cycles, 1, 1, "", "instructions per cycle (IPC)"},
    {"frequency", ONLY("frequency_cycles"), ONLY("frequency_time"), 1e9, 1e-9, "GHz", "clock rate"},
    {"topdown.retiring", ONLY("topdown_retiring"), ONLY("topdown_slots"), 1, 100, "%", "retiring"},
    {"topdown.bad_speculation", ONLY("topdown_bad_speculation"), ONLY("topdown_slots"), 1, 100, "%",
     "bad speculation"},
    {"topdown.frontend_bound", ONLY("topdown_frontend_bound"), ONLY("topdown_slots"), 1, 100, "%",
     "front-end bound"},
    {"topdown.backend_bound", ONLY("topdown_backend_bound"), ONLY("topdown_slots"), 1, 100, "%",
     "back-end bound"},
    {"branch_miss_ratio", (const char *const[]){"BR_MSP", "perf.BRANCH.MISSES", NULL},
     (const char *const[]){"BR_INS", "perf.BRANCHES", "perf.BRANCH.INSTRUCTIONS", NULL}, 1, 100, "%",
     "of branches mispredicted"},
    {"mpki.branch", ONLY("misses_branch"), events_instructions, 1000, 1, "MPKI", "mispredicted branches"},
    {"mpki.l1d", ONLY("misses_l1d"), events_instructions, 1000, 1, "MPKI", "L1 data cache misses"},
    {"mpki.llc", ONLY("misses_llc"), events_instructions, 1000, 1, "MPKI", "last-level cache misses"},
    {"mpki.dtlb", ONLY("misses_dtlb"), events_instructions, 1000, 1, "MPKI", "data TLB misses"},
    {"flops", ONLY("FP_OPS"), NULL, 1, 1e-9, "GFLOPS", "floating-point rate"},
};

static const struct total *find_first(const struct totals *totals, const char *const *events)
{
    for (; *events; events++) {
        const struct total *total = totals_find(totals, *events);

        if (total && !isnan(total->value) && !total->is_of_machine)
            return total;
    }
    return NULL;
}

/* Two totals that lack the same part of the time still have a true ratio. */
static bool cover_the_same_time(const struct total *a, const struct total *b)
{
    if (!a->is_partial || !b->is_partial)
        return a->is_partial == b->is_partial;
    return a->enabled > 0 && fabs((double)a->enabled - (double)b->enabled) <= (double)a->enabled / 100;
}

/* NAN if the totals do not give it. */
static double compute(const struct totals *totals, enum answer answer)
{
    const struct formula *formula = &formulas[answer];
    const struct total *above = find_first(totals, formula->above);
    const struct total *below = formula->below ? find_first(totals, formula->below) : NULL;

    if (above && below && below->value > 0 && cover_the_same_time(above, below))
        return (double)(formula->factor * above->value / below->value);
    if (above && !formula->below && !above->is_partial && totals->elapsed > 0)
        return (double)(formula->factor * above->value / totals->elapsed);
    return NAN;
}

static char *describe_slots(const struct totals *totals)
{
    const double retiring = compute(totals, RETIRING);
    const double speculation = compute(totals, BAD_SPECULATION);
    const double front = compute(totals, FRONT_END);
    const double back = compute(totals, BACK_END);
    const double misses = compute(totals, MPKI_LLC);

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

static char *describe_bound(const struct totals *totals)
{
    const double cpus = compute(totals, CPUS);
    AUTO_FREE char *slots = describe_slots(totals);

    if (cpus < MOSTLY_WAITS)
        return alloc_format(
            "It mostly waits, as for a disk, the network, a lock or a free CPU: it uses %.0f%% of one "
            "CPU.%s%s%s",
            100 * cpus, slots ? " While it runs it is bound by " : "", slots ? slots : "", slots ? "." : "");
    if (slots)
        return alloc_format("It is bound by %s.", slots);
    return alloc_text("What bounds it is not known, as it has no counts of the group topdown.");
}

void answers_print(const struct totals *totals, FILE *out)
{
    AUTO_FREE char *bound = describe_bound(totals);

    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++) {
        const struct formula *formula = &formulas[answer];
        const double value = compute(totals, answer);

        if (!isnan(value))
            fprintf(out, "%18.2f %-6s %s\n", value * formula->shown_factor, formula->shown_unit,
                    formula->title);
    }
    fprintf(out, "\n%s\n", bound);
}

void answers_print_json(const struct totals *totals, struct json *json)
{
    AUTO_FREE char *bound = describe_bound(totals);

    json_open(json, "answers", '{');
    for (enum answer answer = 0; answer < ANSWER_COUNT; answer++)
        json_number(json, formulas[answer].key, compute(totals, answer));
    json_close(json, '}');
    json_text(json, "bound", bound);
}
