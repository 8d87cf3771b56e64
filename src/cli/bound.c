#include "cli/bound.h"

#include <math.h>

#include "cli/answers.h"
#include "cli/events.h"
#include "cli/pod_names.h"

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
    const char *word;  /* for a table, or NULL */
};

/* What the path down calls a share, and what hot samples for it. */
static const struct {
    const char *words;
    const char *event;
} losses[ANSWER_COUNT] = {
    [ANSWER_RETIRING] = {"retiring", "instructions"},
    [ANSWER_HEAVY] = {"heavy operations", "instructions"},
    [ANSWER_LIGHT] = {"light operations", "instructions"},
    [ANSWER_BAD_SPECULATION] = {"bad speculation", "misses_branch"},
    [ANSWER_MISPREDICTS] = {"mispredicted branches", "misses_branch"},
    [ANSWER_MACHINE_CLEARS] = {"machine clears", NULL},
    [ANSWER_FRONT_END] = {"front end", NULL},
    [ANSWER_FETCH_LATENCY] = {"fetch latency", NULL},
    [ANSWER_FETCH_BANDWIDTH] = {"fetch bandwidth", NULL},
    [ANSWER_BACK_END] = {"back end", NULL},
    [ANSWER_MEMORY_BOUND] = {"memory", NULL},
    [ANSWER_CORE_BOUND] = {"core", NULL},
    [ANSWER_STALLED_L1] = {"L1", NULL},
    [ANSWER_STALLED_L2] = {"L2", "misses_l1d"},
    [ANSWER_STALLED_L3] = {"L3", "misses_l1d"},
    [ANSWER_STALLED_DRAM] = {"DRAM", "misses_llc"},
    [ANSWER_STALLED_STORE] = {"stores", NULL},
};

/* ANSWER_COUNT if one of them has no value. Neoverse has none for L3, and counts it with DRAM. */
static enum answer find_largest(const struct report *report, enum answer first, enum answer last)
{
    enum answer largest = first;

    for (enum answer answer = first; answer <= last; answer++) {
        if (isnan(report->answers[answer]) &&
            (answer != ANSWER_STALLED_L3 || answers_find_total(report, "stalled_l3")))
            return ANSWER_COUNT;
        largest = report->answers[answer] > report->answers[largest] ? answer : largest;
    }
    return largest;
}

/* Whether stat could have measured it here, and was not asked to. */
static bool can_add(const struct report *report, enum answer answer)
{
    AUTO_CLEAR struct vec events = {0};

    if (!report->usage || !report->usage->deeper)
        return false;
    formula_list_events(formula_named(answer_forms[answer].name), &events);
    vec_for_each (const struct total, total, &report->totals)
        if (strcmp(total->column->event, events.items[0]) == 0)
            return false;
    return events_find(report->usage->deeper, events.items[0]) != NULL;
}

/* Adds the largest loss of each deeper level, as far as they were measured. */
static void follow_down(const struct report *report, enum answer first, struct cause *cause)
{
    const double *shares = report->answers;
    const enum answer second = find_largest(report, first + 1, first + 2);
    const bool may_be_memory = first == ANSWER_BACK_END && second != ANSWER_CORE_BOUND;
    const enum answer stall =
        may_be_memory ? find_largest(report, ANSWER_STALLED_L1, ANSWER_STALLED_STORE) : ANSWER_COUNT;
    const bool lacks_stalls = may_be_memory && can_add(report, ANSWER_STALLED_L1);

    if (second < ANSWER_COUNT || stall < ANSWER_COUNT)
        alloc_append(&cause->words, ". Level by level: %s %.0f%%", losses[first].words, 100 * shares[first]);
    if (second < ANSWER_COUNT) {
        alloc_append(&cause->words, ", %s %.0f%%%s", losses[second].words, 100 * shares[second],
                     stall < ANSWER_COUNT ? "" : " of the slots");
        cause->word = first == ANSWER_BACK_END ? losses[second].words : cause->word;
        cause->event = second == ANSWER_MEMORY_BOUND ? cause->event : losses[second].event;
    }
    if (stall < ANSWER_COUNT) {
        alloc_append(&cause->words, ", %s %.0f%% of the cycles", losses[stall].words, 100 * shares[stall]);
        cause->event = losses[stall].event;
    }
    if (lacks_stalls || can_add(report, first + 1))
        alloc_append(&cause->words, ". To go deeper, use -e %s%s",
                     can_add(report, first + 1) || second < ANSWER_COUNT ? "topdown2" : "topdown",
                     lacks_stalls || stall < ANSWER_COUNT ? ",memory_stalls" : "");
}

static char *describe_first_level(const struct report *report, enum answer answer)
{
    const double percent = 100 * report->answers[answer];
    const double misses =
        isnan(report->answers[ANSWER_MEMORY_BOUND]) ? report->answers[ANSWER_MPKI_LLC] : NAN;

    if (answer == ANSWER_RETIRING)
        return alloc_format(
            "its own work: %.0f%% of the slots retire, so only fewer instructions would help much", percent);
    if (answer == ANSWER_FRONT_END)
        return alloc_format("the front end: %.0f%% of the slots wait for instructions", percent);
    if (answer == ANSWER_BAD_SPECULATION)
        return alloc_format("bad speculation: %.0f%% of the slots do work that is thrown away", percent);
    return alloc_format("the back end: %.0f%% of the slots wait for data or for an execution unit%s", percent,
                        isnan(misses)               ? ""
                        : misses >= MANY_LLC_MISSES ? ", and its cache misses point to memory"
                                                    : ", and it seldom misses the last-level cache");
}

static struct cause describe_slots(const struct report *report)
{
    const double retiring = report->answers[ANSWER_RETIRING];
    const double speculation = report->answers[ANSWER_BAD_SPECULATION];
    const double front = report->answers[ANSWER_FRONT_END];
    const double back = report->answers[ANSWER_BACK_END];

    if (isnan(retiring + speculation + front + back))
        return (struct cause){0};

    const enum answer first = retiring >= MOSTLY_RETIRES             ? ANSWER_RETIRING
                              : front > back && front >= speculation ? ANSWER_FRONT_END
                              : speculation > back                   ? ANSWER_BAD_SPECULATION
                                                                     : ANSWER_BACK_END;
    struct cause cause = {describe_first_level(report, first), losses[first].event, false,
                          first == ANSWER_RETIRING ? "own work" : losses[first].words};
    if (first == ANSWER_BACK_END && report->answers[ANSWER_MPKI_LLC] >= MANY_LLC_MISSES)
        cause.event = "misses_llc";
    follow_down(report, first, &cause);
    return cause;
}

static void name_neighbours(const struct report *report, char **words)
{
    vec_for_each (const struct neighbour, neighbour, &report->neighbours) {
        const bool is_last = neighbour_index + 1 == report->neighbours.count;

        alloc_append(words, neighbour_index == 0 ? ", behind " : is_last ? " and " : ", ");
        if (neighbour->processes > 1)
            alloc_append(words, "%s (%u processes, such as %s)", pod_names_title(neighbour->cgroup),
                         neighbour->processes, neighbour->command);
        else
            alloc_append(words, "%s (PID %d%s%s)", neighbour->command, neighbour->pid,
                         neighbour->cgroup ? ", in " : "",
                         neighbour->cgroup ? pod_names_title(neighbour->cgroup) : "");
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
    struct cause cause = {.word = "waiting"};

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
        cause.word = "blocked";
    } else if (throttled > cpu) {
        cause.words = alloc_format("%s: for %.0f%% of the time it is throttled by its cgroup's limit", start,
                                   100 * throttled);
        cause.word = "throttled";
    } else {
        cause.words = alloc_format("%s: for %.0f%% of the time it is waiting for a CPU", start, 100 * cpu);
        cause.is_others = true;
        cause.word = "no free CPU";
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
    cause.word = slots.word;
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
    report->bound_word = cause.word;
    if (report->hot_target && cause.is_others)
        alloc_append(&report->bound, " See what runs: pcp papi hot --system");
    else if (report->hot_target)
        alloc_append(&report->bound, " See where: pcp papi hot -g %s%s%s%s", cause.event ? "-e " : "",
                     cause.event ? cause.event : "", cause.event ? " " : "", report->hot_target);
    if (report->waiting.why_none)
        vec_append(&report->notes,
                   alloc_format("Where it waits is not known, as %s.", report->waiting.why_none));
}
