#include "stat/aggr.h"

#include "stat/ahead.h"
#include "stat/ending.h"
#include "stat/read.h"

/* After this time on the PMU, a count of 0 is worth a remark. */
#define LONG_AT_ZERO (100 * MILLISECOND)

/* The CPUs of a socket, of a node, or with -1 for both of the machine. */
struct area {
    int socket;
    int node;
};

static const struct area machine = {-1, -1};

static bool is_in(const struct host *host, int cpu, struct area area)
{
    return (area.socket < 0 || host_place(host, cpu)->socket == area.socket) &&
           (area.node < 0 || host_place(host, cpu)->node == area.node);
}

/* NULL unless the event should be counting. */
static const struct evsel *find_running(const struct collector *collector, const struct event *event)
{
    const struct evsel *evsel = evsels_find(&collector->evsels, event);

    return evsel && evsel->counting_since > 0 && collector_shows(collector, evsel) ? evsel : NULL;
}

/* A counter of 64 bits wraps, and stays exact. */
static long double add(long double sum, long double value, const struct event *event)
{
    return event->instant || event->number == NUMBER_REAL ? sum + value
                                                          : (long double)((uint64_t)sum + (uint64_t)value);
}

/* A CPU keeps its part of a counter when it goes offline, or another reads its box. */
static long double former_part(struct collector *collector, const struct evsel *evsel, int cpu)
{
    struct count *count = evsel->event->instant ? NULL : counts_find(&collector->counts, cpu, evsel);
    long double value = 0;

    if (count) {
        count_settle(count, evsel->event);
        count_value(count, evsel->event, &value);
    }
    return value;
}

/* The area's count would be short with any CPU missing. Each is read even so, for its times. */
static enum state_code read_area(struct collector *collector, const struct evsel *evsel, struct area area,
                                 long double *sum, struct reason *why)
{
    const struct host *host = collector->env.host;
    const struct event *event = evsel->event;
    const struct sets *sets = collector_machine_sets(collector, event);
    const bool is_component = event->origin == ORIGIN_COMPONENT;
    const int end = is_component ? 1 : MAX(host_online(host)->end, (int)collector->counts.by_cpu.slots.count);
    size_t read = 0;
    enum state_code state = STATE_COUNTING;
    struct reason later;

    if (event_check_kinds(event, host, why) < 0)
        state = STATE_FAILED;
    *sum = 0;
    for (int cpu = 0; cpu < end; cpu++) {
        long double value = 0;

        if (!is_in(host, cpu, area))
            continue;

        const bool is_read = ahead_find(collector, evsel, cpu, &value);
        const bool covers = is_read || is_component || event_covers(event, host, cpu);
        if (!covers)
            value = former_part(collector, evsel, cpu);
        else if (!is_read && state == STATE_COUNTING)
            state = read_cpu(collector, sets, evsel, cpu, &value, why);
        else if (!is_read)
            read_cpu(collector, sets, evsel, cpu, &value, &later);
        read += covers;
        *sum = add(*sum, value, event);
    }
    return read > 0 ? state : STATE_SAY(why, STATE_FAILED, "no online CPU has this event");
}

static bool sum_area(struct collector *collector, const struct event *event, struct area area,
                     long double *value)
{
    const struct evsel *evsel = find_running(collector, event);
    struct reason why;

    return evsel && read_area(collector, evsel, area, value, &why) == STATE_COUNTING;
}

bool aggr_system(struct collector *collector, const struct event *event, long double *value)
{
    return sum_area(collector, event, machine, value);
}

bool aggr_socket(struct collector *collector, const struct event *event, int socket, long double *value)
{
    return sum_area(collector, event, (struct area){socket, -1}, value);
}

bool aggr_node(struct collector *collector, const struct event *event, int node, long double *value)
{
    return !event_spans_nodes(event) && sum_area(collector, event, (struct area){-1, node}, value);
}

bool aggr_cpu(struct collector *collector, const struct event *event, int cpu, long double *value)
{
    const struct evsel *evsel = find_running(collector, event);
    struct reason why;

    if (!evsel || event->is_core_wide || !event_covers(evsel->event, collector->env.host, cpu))
        return false;
    return ahead_find(collector, evsel, cpu, value) ||
           read_cpu(collector, collector_machine_sets(collector, evsel->event), evsel, cpu, value, &why) ==
               STATE_COUNTING;
}

struct reading aggr_times(struct collector *collector, const struct event *event)
{
    const struct evsel *evsel = evsels_find_on(&collector->evsels, event);
    struct reading sum = {0};
    struct reason why;
    long double unused;

    read_area(collector, evsel, machine, &unused, &why);
    for (int cpu = 0; cpu < (int)collector->counts.by_cpu.slots.count; cpu++) {
        const struct count *count = counts_find(&collector->counts, cpu, evsel);
        const struct reading times = count ? count_times(count, evsel->event) : (struct reading){0};

        sum.enabled += times.enabled;
        sum.running += times.running;
    }
    return sum;
}

/* A hypervisor lets a guest open an event that it filters out, and the counter then never moves. */
static bool may_be_filtered(struct collector *collector, const struct evsel *evsel)
{
    /* An operand that this CPU's formula does without is meant to be 0. */
    if (evsel->event->operand_count > 0 && evsel->event->operands[0].weight == 0)
        return false;
    if (!evsel_is_of_core_pmu(evsel))
        return false;
    for (int cpu = 0; cpu < (int)collector->counts.by_cpu.slots.count; cpu++) {
        const struct count *count = counts_find(&collector->counts, cpu, evsel);

        if (count && (count->total.value > 0 || count->total.fraction + count->total.debt > 0))
            return false;
    }
    return aggr_times(collector, evsel->event).running >= LONG_AT_ZERO && host_may_have_hypervisor();
}

enum state_code aggr_event_state(struct collector *collector, const struct event *event, struct reason *state)
{
    const struct evsel *evsel = find_running(collector, event);
    long double unused;

    if (collector->paused)
        return STATE_SAY(state, STATE_PAUSED, WORD_PAUSED);
    if (!evsel)
        return holds_describe(&collector->holds, collector->viewer.is_reader, state);

    const enum state_code code = read_area(collector, evsel, machine, &unused, state);
    if (code != STATE_COUNTING)
        return code;
    return STATE_SAY(state, code, WORD_COUNTING "%s%s",
                     event_leaves_out_guests(evsel->event) ? ", with guests left out" : "",
                     may_be_filtered(collector, evsel) ? ", but it has stayed at 0 while cycles ran; in a "
                                                         "virtual machine the hypervisor may filter it out"
                                                       : "");
}

enum state_code aggr_threshold_state(const struct collector *collector, const struct threshold *threshold,
                                     struct reason *state)
{
    if (!collector->paused && collector_hold_threshold(collector, threshold))
        return holds_describe(&collector->holds, collector->viewer.is_reader, state);
    return threshold_describe(threshold, state);
}

/* One that has ended keeps its totals in a pause or a hold. */
static bool should_have_value(const struct collector *collector, const struct target *target,
                              const struct evsel *evsel)
{
    return event_follows_tasks(evsel->event) && collector_shows(collector, evsel) &&
           (target->is_live ? evsel->counting_since > 0 : ending_is_final(target, evsel));
}

bool aggr_target(struct collector *collector, const struct event *event, struct target *target,
                 long double *value)
{
    const struct evsel *evsel = evsels_find(&collector->evsels, event);
    struct reason why;

    return evsel && should_have_value(collector, target, evsel) &&
           read_target(collector, target, evsel, value, &why) == STATE_COUNTING;
}

static const struct outlook *outlook_of(struct collector *collector)
{
    struct outlook *outlook = &collector->outlook;
    struct reason why;

    if (outlook->generation == collector->env.generation && outlook->view == collector->view)
        return outlook;
    vec_clear(&outlook->doubtful);
    *outlook = (struct outlook){.generation = collector->env.generation, .view = collector->view};
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels) {
        if (!event_follows_tasks(evsel->event) || !collector_shows(collector, evsel))
            continue;
        outlook->is_held = outlook->is_held || backend_holds_back(&collector->env, evsel);
        outlook->has_values = outlook->has_values || evsel->counting_since > 0;
        if (evsel_takes_turns(evsel) || event_check_kinds(evsel->event, collector->env.host, &why) < 0)
            vec_append(&outlook->doubtful, evsel);
    }
    return outlook;
}

/* As if it were live. */
static enum state_code judge_events(struct collector *collector, struct target *target, struct reason *state)
{
    const struct outlook *outlook = outlook_of(collector);
    long double unused;

    if (collector->paused && target->is_live)
        return STATE_SAY(state, STATE_PAUSED, WORD_PAUSED);

    const bool reads_all =
        target->no_room == 0 && !ending_had_break(target) && target->attribution->ops->reads_all(target);
    vec_for_each (const struct evsel, evsel, reads_all ? &outlook->doubtful : &collector->evlist.evsels) {
        if (!should_have_value(collector, target, evsel))
            continue;

        const enum state_code code = read_target(collector, target, evsel, &unused, state);
        if (code != STATE_COUNTING)
            return STATE_SAY(state, code, "%s: %s", evsel->named->name, state->text);
    }
    if (outlook->is_held && outlook->has_values)
        return STATE_SAY(state, STATE_IN_PART,
                         WORD_COUNTING ", except for hardware events, as the PMU is held");
    if (outlook->is_held)
        return STATE_SAY(state, STATE_HELD, "the PMU is held");
    return outlook->has_values ? STATE_SAY(state, STATE_COUNTING, WORD_COUNTING)
                               : STATE_SAY(state, STATE_IDLE, "no CPU event is on");
}

enum state_code aggr_target_state(struct collector *collector, struct target *target, struct reason *state)
{
    const char *ending = target->kind == TARGET_CGROUP ? WORD_REMOVED : WORD_EXITED;
    const char *remark =
        target->start == START_MISSED ? ", but its start was missed: it ran before it was counted" : "";

    if (ending_trouble(target))
        return STATE_SAY(state, STATE_ENDED_SHORT, "%s with no final count: %s%s", ending,
                         ending_trouble(target), *remark ? ", so its start was missed" : "");

    const enum state_code code = judge_events(collector, target, state);
    if (target->is_live)
        return state_is_trouble(code) || !*remark ? code
                                                  : STATE_SAY(state, code, "%s%s", state->text, remark);
    if (state_is_trouble(code))
        return STATE_SAY(state, STATE_ENDED_SHORT, "%s with no final count: %s", ending, state->text);
    return STATE_SAY(state, STATE_ENDED, "%s%s", ending, remark);
}

int aggr_check_component(struct collector *collector, int component, struct reason *why)
{
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels) {
        if (evsel->event->origin != ORIGIN_COMPONENT || evsel->event->component != component)
            continue;

        struct counter_set *set = table_get(&collector_machine_sets(collector, evsel->event)->by_cpu, 0);
        if (set && set->error < 0)
            return reason_set(why, set->error, "%s", set->error_text);
        return set && set->state && set->backend->read(set, evsel, why) == -EIO ? -EIO : 0;
    }
    return 0;
}

static uint64_t time_off_pmu(struct collector *collector, int cpu)
{
    struct reason why;
    uint64_t sum = 0;
    long double unused;

    collector->env.generation++;
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels) {
        if (evsel->event->origin != ORIGIN_CORE)
            continue;
        read_cpu(collector, collector_machine_sets(collector, evsel->event), evsel, cpu, &unused, &why);

        const struct reading times = count_times(counts_get(&collector->counts, cpu, evsel), evsel->event);
        sum += times.enabled - times.running;
    }
    return sum;
}

int aggr_find_taking_turns(struct collector *collector)
{
    cpu_list_for_each (cpu, host_counted(collector->env.host)) {
        perf_reschedule(cpu);

        const uint64_t before = time_off_pmu(collector, cpu);
        if (time_off_pmu(collector, cpu) > before)
            return cpu;
    }
    return -1;
}
