#include "stat/faults.h"

#include <math.h>

#include "backend/sets.h"
#include "stat/gaps.h"
#include "stat/windows.h"

/* A read or a change of turn interrupts the CPU, so even an idle one has run some code in this time. */
#define LONGEST_STILL (20 * MILLISECOND)

/* No code comes near these. */
#define LEAST_IPC 1e-6
#define GREATEST_IPC 100

#define CANNOT_BE ", which cannot be; the PMU is broken, or a hypervisor filters its events"
#define STANDS_STILL "%s stands still on cpu%d while code runs" CANNOT_BE

enum role {
    INSTRUCTIONS,
    CYCLES,
    SLOTS,
    FIRST_SHARE,
    ROLES = FIRST_SHARE + 4,
};

static const char *const topdown_names[ROLES] = {[SLOTS] = "topdown_slots",
                                                 "topdown_retiring",
                                                 "topdown_bad_speculation",
                                                 "topdown_frontend_bound",
                                                 "topdown_backend_bound"};

struct cpu_faults {
    uint64_t generation;
    struct window_start *starts[ROLES]; /* at the last verdict */
    char *verdicts[FIRST_SHARE];        /* or NULL; that of SLOTS is for all of top-down */
};

struct machine_verdict {
    uint64_t generation;
    char *text; /* or NULL */
};

struct faults {
    uint64_t version; /* of the collector, for `of_role` */
    const struct evsel *of_role[ROLES];
    const struct evsel *stalls; /* stalled_memory, or NULL */
    struct table by_cpu;
    struct table by_slot; /* of struct machine_verdict */
};

static bool is_generic(const struct operand *operand, uint64_t id)
{
    return operand->encoding.type == PERF_TYPE_HARDWARE && operand->encoding.config == id;
}

/* ROLES if it has none. */
static enum role topdown_role(const struct event *event)
{
    enum role role = event->is_portable ? SLOTS : ROLES;

    while (role < ROLES && strcmp(event->name, topdown_names[role]) != 0)
        role++;
    return role;
}

static enum role role_of(const struct event *event)
{
    const struct operand *only = event->operand_count == 1 ? event->operands : NULL;

    if (!only || only->weight != 1 || only->encoding.mode != MODE_ALL)
        return topdown_role(event);
    if (is_generic(only, PERF_COUNT_HW_INSTRUCTIONS))
        return INSTRUCTIONS;
    return is_generic(only, PERF_COUNT_HW_CPU_CYCLES) ? CYCLES : topdown_role(event);
}

/* Whatever the event that it is part of. */
static bool counts_all_code(const struct operand *operand)
{
    return is_generic(operand, PERF_COUNT_HW_CPU_CYCLES) || is_generic(operand, PERF_COUNT_HW_INSTRUCTIONS) ||
           is_generic(operand, PERF_COUNT_HW_BRANCH_INSTRUCTIONS) ||
           is_generic(operand, PERF_COUNT_HW_REF_CPU_CYCLES) ||
           (operand_leader(operand) && !operand_needs_leader(operand));
}

/* A share in Intel's register is 0 whenever it is below 0.2%, and a CPU may never be in user mode. */
static bool is_never_rare(const struct operand *operand, bool is_topdown)
{
    return operand->encoding.mode == MODE_ALL &&
           (counts_all_code(operand) ||
            (is_topdown && operand_takes_turns(operand) && !operand_needs_leader(operand)));
}

static bool is_of_stalls(const struct event *event)
{
    return event->is_portable && text_after(event->name, "stalled_");
}

static bool is_checked(const struct event *event)
{
    if (event->origin != ORIGIN_CORE || event->instant)
        return false;
    operand_for_each (const struct operand, operand, event)
        if (counts_all_code(operand))
            return true;
    return topdown_role(event) < ROLES || is_of_stalls(event);
}

static struct faults *faults_of(struct collector *collector)
{
    if (!collector->faults)
        collector->faults = alloc_array(1, sizeof(*collector->faults));

    struct faults *faults = collector->faults;
    if (faults->version == collector->version)
        return faults;
    faults->version = collector->version;
    memset(faults->of_role, 0, sizeof(faults->of_role));
    faults->stalls = NULL;
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels) {
        const enum role role = is_checked(evsel->event) ? role_of(evsel->event) : ROLES;

        if (role < ROLES && !faults->of_role[role])
            faults->of_role[role] = evsel;
        if (is_of_stalls(evsel->event) && strcmp(evsel->event->name, "stalled_memory") == 0)
            faults->stalls = evsel;
    }
    return faults;
}

/* NULL if the CPU has never counted it. */
static const struct count *read_count(struct collector *collector, const struct evsel *evsel, int cpu)
{
    if (evsel->counting_since > 0 && event_covers(evsel->event, collector->env.host, cpu))
        sets_read(collector_machine_sets(collector, evsel->event), cpu, evsel, &(struct reason){""});
    return counts_find(&collector->counts, cpu, evsel);
}

static void set_verdict(struct cpu_faults *of_cpu, enum role role, char *text)
{
    free(of_cpu->verdicts[role]);
    of_cpu->verdicts[role] = text;
}

/* Returns whether to start new windows. The count that is too low is the false one. */
static bool judge_ipc(struct cpu_faults *of_cpu, int cpu, const struct window *windows)
{
    const double instructions = windows[INSTRUCTIONS].count;
    const double cycles = windows[CYCLES].count;

    if (!windows_can_compare(windows[INSTRUCTIONS], windows[CYCLES]))
        return !windows_are_aligned(windows[INSTRUCTIONS], windows[CYCLES]);
    set_verdict(of_cpu, INSTRUCTIONS, NULL);
    set_verdict(of_cpu, CYCLES, NULL);
    if (instructions < cycles * LEAST_IPC || instructions > cycles * GREATEST_IPC)
        set_verdict(of_cpu, instructions < cycles ? INSTRUCTIONS : CYCLES,
                    alloc_format("cpu%d counted %.0f instructions in %.0f cycles" CANNOT_BE, cpu,
                                 instructions, cycles));
    return true;
}

/* The formulas are not exact, and less so across turns or where a core's threads share the slots. */
static char *find_false_share(const struct window *windows, bool is_core_wide, int cpu)
{
    enum role worst = ROLES;
    double worst_share = 0;
    double sum = 0;
    size_t exact = 0;

    for (enum role role = FIRST_SHARE; role < ROLES && windows[SLOTS].count > 0; role++) {
        if (!windows_can_compare(windows[SLOTS], windows[role]))
            continue;

        const double share = windows[role].count / windows[SLOTS].count;
        const bool is_exact = windows_ran_together(windows[SLOTS], windows[role]) && !is_core_wide;
        /* One that is too low may only be the rest of one that is too high. */
        if (fabs(share - 0.5) > (is_exact ? 1 : 2) && (worst == ROLES || share > worst_share)) {
            worst = role;
            worst_share = share;
        }
        exact += is_exact;
        sum += share;
    }
    if (worst < ROLES)
        return alloc_format("%s came to %.0f%% of the slots of cpu%d" CANNOT_BE, topdown_names[worst],
                            100 * worst_share, cpu);
    if (exact == ROLES - FIRST_SHARE && (sum < 0.5 || sum > 2))
        return alloc_format("the four shares came to %.0f%% of the slots of cpu%d" CANNOT_BE, 100 * sum, cpu);
    return NULL;
}

/* Returns whether to start new windows. One share can show a fault, and it takes all to clear it. */
static bool judge_topdown(const struct evsel *slots, struct cpu_faults *of_cpu, int cpu,
                          const struct window *windows)
{
    size_t compared = 0;
    size_t measured = 0;

    for (enum role role = FIRST_SHARE; role < ROLES; role++) {
        if (!windows_are_aligned(windows[SLOTS], windows[role]))
            return true;
        compared += windows_can_compare(windows[SLOTS], windows[role]);
        measured += windows[role].is_measured;
    }
    if (compared == 0)
        return false;

    char *verdict = find_false_share(windows, slots->event->is_core_wide, cpu);
    if (verdict || compared == measured)
        set_verdict(of_cpu, SLOTS, verdict);
    return compared == measured;
}

static const struct cpu_faults *judge(struct collector *collector, int cpu)
{
    struct faults *faults = faults_of(collector);
    struct cpu_faults *of_cpu = table_get(&faults->by_cpu, (size_t)cpu);
    struct window windows[ROLES];

    if (!of_cpu)
        of_cpu = table_put(&faults->by_cpu, (size_t)cpu, alloc_array(1, sizeof(*of_cpu)));
    if (of_cpu->generation == collector->env.generation)
        return of_cpu;
    of_cpu->generation = collector->env.generation;
    for (enum role role = 0; role < ROLES; role++) {
        const struct evsel *evsel = faults->of_role[role];
        const struct count *count = evsel ? read_count(collector, evsel, cpu) : NULL;

        windows[role] = count ? window_measure(&of_cpu->starts[role], evsel, count) : (struct window){0};
    }

    const bool restarts_ipc = judge_ipc(of_cpu, cpu, windows);
    const bool restarts_topdown = judge_topdown(faults->of_role[SLOTS], of_cpu, cpu, windows);
    for (enum role role = 0; role < ROLES; role++)
        if (role < SLOTS ? restarts_ipc : restarts_topdown)
            window_restart(of_cpu->starts[role], &collector->counts, cpu);
    return of_cpu;
}

/* One level may have no stalls, but no code has none at all. Each share would then pass for a true 0. */
static int check_stalls(struct collector *collector, int cpu, struct reason *why)
{
    const struct evsel *evsel = faults_of(collector)->stalls;
    const struct count *count = evsel ? read_count(collector, evsel, cpu) : NULL;

    for (size_t i = 0; count && i < evsel->event->operand_count; i++)
        if (count->scalers[i].still >= LONGEST_STILL)
            return reason_set(why, -ENODATA, STANDS_STILL, evsel->event->operands[i].native, cpu);
    return 0;
}

static int find_fault(struct collector *collector, const struct evsel *evsel, int cpu, struct reason *why)
{
    const struct event *event = evsel->event;
    const struct count *count = counts_find(&collector->counts, cpu, evsel);
    char *const *verdicts = judge(collector, cpu)->verdicts;
    const bool is_topdown = topdown_role(event) < ROLES;
    const char *verdict = is_topdown ? verdicts[SLOTS] : NULL;

    for (size_t i = 0; count && i < event->operand_count; i++) {
        const struct operand *operand = &event->operands[i];

        if (count->scalers[i].still >= LONGEST_STILL && is_never_rare(operand, is_topdown))
            return reason_set(why, -ENODATA, STANDS_STILL, operand->native, cpu);
        if (is_generic(operand, PERF_COUNT_HW_INSTRUCTIONS) && verdicts[INSTRUCTIONS])
            verdict = verdicts[INSTRUCTIONS];
        if (is_generic(operand, PERF_COUNT_HW_CPU_CYCLES) && verdicts[CYCLES])
            verdict = verdicts[CYCLES];
    }
    if (verdict)
        return reason_set(why, -ENODATA, "%s", verdict);
    return is_of_stalls(event) ? check_stalls(collector, cpu, why) : 0;
}

int faults_check_cpu(struct collector *collector, const struct evsel *evsel, int cpu, struct reason *why)
{
    const int error = is_checked(evsel->event) ? find_fault(collector, evsel, cpu, why) : 0;

    if (error < 0)
        gaps_note_fault(evsels_find(&collector->evsels, evsel->event));
    return error;
}

/* The sentence, or NULL. */
static char *find_on_any_cpu(struct collector *collector, const struct evsel *evsel)
{
    struct reason why;

    cpu_list_for_each (cpu, host_counted(collector->env.host))
        if (read_count(collector, evsel, cpu) && faults_check_cpu(collector, evsel, cpu, &why) < 0)
            return alloc_text(why.text);
    return NULL;
}

int faults_check_all(struct collector *collector, const struct evsel *evsel, struct reason *why)
{
    if (!is_checked(evsel->event))
        return 0;

    struct table *by_slot = &faults_of(collector)->by_slot;
    struct machine_verdict *verdict = table_get(by_slot, evsel->slot);
    if (!verdict)
        verdict = table_put(by_slot, evsel->slot, alloc_array(1, sizeof(*verdict)));
    if (verdict->generation != collector->env.generation) {
        free(verdict->text);
        verdict->text = find_on_any_cpu(collector, evsel);
        verdict->generation = collector->env.generation;
    }
    return verdict->text ? reason_set(why, -ENODATA, "%s", verdict->text) : 0;
}

void faults_clear(struct collector *collector)
{
    struct faults *faults = collector->faults;

    if (!faults)
        return;
    table_for_each (struct cpu_faults, of_cpu, &faults->by_cpu) {
        for (enum role role = 0; role < ROLES; role++)
            free(of_cpu->starts[role]);
        for (enum role role = 0; role < FIRST_SHARE; role++)
            free(of_cpu->verdicts[role]);
    }
    table_for_each (struct machine_verdict, verdict, &faults->by_slot)
        free(verdict->text);
    table_free_items(&faults->by_cpu);
    table_free_items(&faults->by_slot);
    free(faults);
    collector->faults = NULL;
}
