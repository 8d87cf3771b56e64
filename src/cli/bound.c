#include "cli/bound.h"

#include <math.h>

#include "cli/answers.h"

/* Below this use of a CPU, a faster CPU would not halve the time. */
#define MOSTLY_WAITS 0.5
/* From this share on, a free CPU or a higher limit would gain more than most tuning does. */
#define LACKS_CPU 0.25
#define MOSTLY_RETIRES 0.5
/* A miss in the last level takes some hundreds of cycles. */
#define MANY_LLC_MISSES 1.0

struct cause {
    char *words;
    const char *event; /* for hot, or NULL for its default */
    bool is_others;    /* hot has to look at the whole machine */
};

static struct cause describe_slots(const struct report *report)
{
    const double retiring = report->answers[ANSWER_RETIRING];
    const double speculation = report->answers[ANSWER_BAD_SPECULATION];
    const double front = report->answers[ANSWER_FRONT_END];
    const double back = report->answers[ANSWER_BACK_END];
    const double misses = report->answers[ANSWER_MPKI_LLC];

    if (isnan(retiring + speculation + front + back))
        return (struct cause){0};
    if (retiring >= MOSTLY_RETIRES)
        return (struct cause){
            alloc_format(
                "its own work: %.0f%% of the slots retire, so only fewer instructions would help much",
                100 * retiring),
            "instructions", false};
    if (front > back && front >= speculation)
        return (struct cause){
            alloc_format("the front end: %.0f%% of the slots wait for instructions", 100 * front), NULL,
            false};
    if (speculation > back)
        return (struct cause){alloc_format("bad speculation: %.0f%% of the slots do work that is thrown away",
                                           100 * speculation),
                              "misses_branch", false};
    return (struct cause){
        alloc_format("the back end: %.0f%% of the slots wait for data or for an execution unit%s", 100 * back,
                     isnan(misses)               ? ""
                     : misses >= MANY_LLC_MISSES ? ", and its cache misses point to memory"
                                                 : ", and it seldom misses the last-level cache"),
        misses >= MANY_LLC_MISSES ? "misses_llc" : NULL, false};
}

static void name_neighbours(const struct report *report, char **words)
{
    vec_for_each (const struct neighbour, neighbour, &report->neighbours) {
        const bool is_last = neighbour_index + 1 == report->neighbours.count;

        alloc_append(words, neighbour_index == 0 ? ", behind " : is_last ? " and " : ", ");
        if (neighbour->processes > 1)
            alloc_append(words, "%s (%u processes, such as %s)", neighbour->cgroup, neighbour->processes,
                         neighbour->command);
        else
            alloc_append(words, "%s (PID %d%s%s)", neighbour->command, neighbour->pid,
                         neighbour->cgroup ? ", in " : "", neighbour->cgroup ? neighbour->cgroup : "");
    }
}

/* It has no words if the target waits too little. */
static struct cause describe_waiting(const struct report *report)
{
    const double cpu = report->answers[ANSWER_WAITING_CPU];
    const double throttled = report->answers[ANSWER_WAITING_THROTTLED];
    const double blocked = report->answers[ANSWER_WAITING_BLOCKED];
    const bool is_idle = report->answers[ANSWER_CPUS] < MOSTLY_WAITS;
    const char *start =
        is_idle || cpu + throttled + blocked > MOSTLY_WAITS ? "It mostly waits" : "It often waits";
    struct cause cause = {0};

    if (isnan(cpu) && is_idle && report->usage && report->usage->is_of_machine) {
        cause.words = alloc_text("The machine is mostly idle");
    } else if (isnan(cpu) && is_idle) {
        cause.words = alloc_text("It mostly waits, as for a disk, the network, a lock or a free CPU");
    } else if (isnan(cpu) ||
               (!is_idle && cpu + throttled < LACKS_CPU && cpu + throttled + blocked <= MOSTLY_WAITS)) {
        return cause;
    } else if (blocked > cpu && blocked > throttled) {
        cause.words = alloc_format(
            "%s: for %.0f%% of the time it is blocked, as on a disk, the network, a lock or a timer", start,
            100 * blocked);
        cause.event = "context-switches";
    } else if (throttled > cpu) {
        cause.words = alloc_format("%s: for %.0f%% of the time it is throttled by its cgroup's limit", start,
                                   100 * throttled);
    } else {
        cause.words = alloc_format("%s: for %.0f%% of the time it is waiting for a CPU", start, 100 * cpu);
        cause.is_others = true;
        name_neighbours(report, &cause.words);
    }
    return cause;
}

static struct cause describe_bound(const struct report *report)
{
    const double cpus = report->answers[ANSWER_CPUS];
    struct cause cause = describe_waiting(report);
    const struct cause slots = describe_slots(report);
    AUTO_FREE char *of_slots = slots.words;

    if (cause.words) {
        alloc_append(&cause.words,
                     isnan(cpus) ? "."
                     : cpus < 1  ? ". It uses %.0f%% of one CPU."
                                 : ". It uses %.1f CPUs.",
                     cpus < 1 ? 100 * cpus : cpus);
        if (of_slots && cpus >= MOSTLY_WAITS)
            alloc_append(&cause.words, " On a CPU it is limited by %s.", of_slots);
        return cause;
    }
    cause.event = slots.event;
    if (!of_slots)
        cause.words = alloc_format("What bounds it is not known, as %s.",
                                   answers_find_total(report, "topdown_slots")
                                       ? "its counts of the group topdown are not complete"
                                       : "it has no counts of the group topdown");
    else if (isnan(cpus) && isnan(report->answers[ANSWER_WAITING_CPU]))
        cause.words = alloc_format("It may mostly wait; task-clock was not counted for all of the time, so "
                                   "that is not known. On a CPU it is limited by %s.",
                                   of_slots);
    else
        cause.words = alloc_format("It is bound by %s.", of_slots);
    return cause;
}

void bound_work_out(struct report *report)
{
    const struct cause cause = describe_bound(report);

    free(report->bound);
    report->bound = cause.words;
    if (report->hot_target && cause.is_others)
        alloc_append(&report->bound, " See what runs: pcp papi hot --system");
    else if (report->hot_target)
        alloc_append(&report->bound, " See where: pcp papi hot -g %s%s%s%s", cause.event ? "-e " : "",
                     cause.event ? cause.event : "", cause.event ? " " : "", report->hot_target);
    if (report->waiting.why_none)
        vec_append(&report->notes,
                   alloc_format("Where it waits is not known, as %s.", report->waiting.why_none));
}
