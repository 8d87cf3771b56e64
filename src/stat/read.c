#include "stat/read.h"

#include "backend/sets.h"
#include "stat/ending.h"
#include "stat/faults.h"
#include "stat/limits.h"
#include "stat/totals.h"

static enum state_code state_of_error(int error)
{
    return error == -EINPROGRESS ? STATE_OPENING : STATE_FAILED;
}

/* The request that starts an event gets its total so far, also if the event must wait for the PMU. */
static bool is_current(const struct collector *collector, enum count_state state, const struct evsel *evsel)
{
    return state == COUNT_CURRENT || (state == COUNT_WAITING && evsel->started_in == collector->request);
}

enum state_code read_cpu(struct collector *collector, const struct sets *sets, const struct evsel *evsel,
                         int cpu, long double *value, struct reason *why)
{
    const int error = sets_read(sets, cpu, evsel, why);

    if (error < 0)
        return state_of_error(error);

    struct count *count = counts_get(&collector->counts, cpu, evsel);
    const enum count_state state = count_settle(count, evsel->event);
    if (state == COUNT_STARVED) {
        collector->is_starved = true;
        return STATE_SAY(why, STATE_WAITING,
                         "gets no time on the PMU of cpu%d: another tool or other events hold its counters",
                         cpu);
    }
    if (!is_current(collector, state, evsel))
        return STATE_SAY(why, STATE_WAITING, "waiting for its first turn on the PMU of cpu%d", cpu);
    if (faults_check_cpu(collector, evsel, cpu, why) < 0)
        return STATE_FAILED;
    if (count->scalers[0].fell)
        return STATE_SAY(why, STATE_FAILED,
                         "it fell, so it is no counter; give it an alias with ! in the config");
    if (!count_value(count, evsel->event, value))
        return STATE_SAY(why, STATE_FAILED, "the kernel has no valid reading of it on cpu%d", cpu);
    return STATE_COUNTING;
}

enum state_code read_target(struct collector *collector, struct target *target, const struct evsel *evsel,
                            long double *value, struct reason *why)
{
    const struct attribution_ops *ops = target->attribution->ops;

    if (target->is_live && event_check_kinds(evsel->event, collector->env.host, why) < 0)
        return STATE_FAILED;

    const int error = target->is_live && target->no_room < 0 ? limits_explain(target->no_room, why)
                                                             : ops->read(target, evsel, why);
    if (error < 0)
        return state_of_error(error);
    if (faults_check_all(collector, evsel, why) < 0)
        return STATE_FAILED;

    const enum count_state state = totals_settle(target, evsel, !target->is_live, value);
    if (!target->is_live && *value == 0 && totals_times(target, evsel).enabled == 0 &&
        ending_explain_zero(target, evsel))
        return STATE_SAY(why, STATE_FAILED, "%s", ending_explain_zero(target, evsel));
    if (target->is_live ? is_current(collector, state, evsel) : state == COUNT_CURRENT)
        return STATE_COUNTING;
    collector->is_starved = collector->is_starved || (target->is_live && state == COUNT_STARVED);
    if (ops->explain_waiting(target))
        return STATE_SAY(why, STATE_WAITING, "%s", ops->explain_waiting(target));
    if (state == COUNT_STARVED)
        return STATE_SAY(why, STATE_WAITING,
                         "gets no time on the PMU: another tool or other events hold its counters");
    return STATE_SAY(why, STATE_WAITING, "%s",
                     target->is_live ? "waiting for its first turn on the PMU"
                                     : "it ran only while other events had their turn on the PMU");
}
