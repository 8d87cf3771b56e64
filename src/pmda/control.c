#include "pmda/control.h"

#include <inttypes.h>

#include "stat/aggr.h"
#include "stat/control.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

int control_fetch_empty(UNUSED struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->cp = "";
    return PMDA_FETCH_STATIC;
}

int control_fetch_enable(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    struct vec names = {0};

    vec_for_each (const struct evsel, evsel, &agent->counters->evlist.evsels)
        if (!evsel->leased)
            vec_append(&names, evsel->event->name);
    value->cp = text_join(&names, ",");
    vec_clear(&names);
    return PMDA_FETCH_DYNAMIC;
}

static int64_t seconds_left(const struct counters *counters, const struct evsel *evsel)
{
    const uint64_t end = counters_lease_end(counters, evsel);
    const uint64_t now = clock_now();

    if (end == NEVER)
        return -1;
    return end > now ? (int64_t)((end - now + SECOND - 1) / SECOND) : 0;
}

static char *describe_total(struct counters *counters, const struct evsel *evsel)
{
    char *text = alloc_format("%s(%" PRId64 "): ", evsel->event->name, seconds_left(counters, evsel));
    long double total;

    if (aggr_system(counters, evsel->event, &total))
        alloc_append(&text, evsel->event->number == NUMBER_REAL ? "%.15Lg" : "%.0Lf", total);
    else
        alloc_append(&text, "no value");
    return text;
}

int control_fetch_status(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    struct counters *counters = agent->counters;
    const char *idle = counters->paused ? "paused" : "stopped";
    struct vec parts = {0};

    vec_append(&parts,
               alloc_format("Papi is %s, has multiplexing %s", counters_running(counters) ? "running" : idle,
                            counters->settings.multiplex ? "enabled" : "disabled"));
    vec_for_each (const struct evsel, evsel, &counters->evlist.evsels)
        vec_append(&parts, describe_total(counters, evsel));
    value->cp = text_join(&parts, ", ");
    vec_free_items(&parts);
    return PMDA_FETCH_DYNAMIC;
}

int control_fetch_auto_enable(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->ul = agent->counters->settings.lease_seconds;
    return PMDA_FETCH_STATIC;
}

int control_fetch_multiplex(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->ul = agent->counters->settings.multiplex;
    return PMDA_FETCH_STATIC;
}

int control_fetch_error(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->cp = agent->error.text;
    return PMDA_FETCH_STATIC;
}

int control_fetch_pause(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->ul = agent->counters->paused;
    return PMDA_FETCH_STATIC;
}

int control_fetch_problem(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    value->cp = indoms_find(&agent->indoms, INDOM_PROBLEM, instance);
    return PMDA_FETCH_STATIC;
}

int control_store_enable(struct agent *agent, const pmAtomValue *value, struct reason *why)
{
    return agent_enable(agent, value->cp, why);
}

int control_store_reset(struct agent *agent, UNUSED const pmAtomValue *value, UNUSED struct reason *why)
{
    counters_reset(agent->counters);
    return 0;
}

int control_store_disable(struct agent *agent, const pmAtomValue *value, struct reason *why)
{
    struct vec events = {0};
    int error = definitions_expand(&agent->config.definitions, value->cp, &events, why);

    /* What cannot count here is off already, and one script disables the same list everywhere. */
    if (error == -EOPNOTSUPP)
        error = 0;
    if (error == 0)
        counters_disable(agent->counters, &events);
    vec_clear(&events);
    return error;
}

int control_store_auto_enable(struct agent *agent, const pmAtomValue *value, UNUSED struct reason *why)
{
    agent->counters->settings.lease_seconds = value->ul;
    return 0;
}

int control_store_multiplex(struct agent *agent, const pmAtomValue *value, struct reason *why)
{
    if (value->ul > 1)
        return reason_set(why, -EINVAL, "papi.control.multiplex takes 0 or 1, not %u", value->ul);
    return counters_set_multiplex(agent->counters, value->ul == 1, why);
}

int control_store_pause(struct agent *agent, const pmAtomValue *value, struct reason *why)
{
    if (value->ul > 1)
        return reason_set(why, -EINVAL, "papi.control.pause takes 1 to pause or 0 to resume, not %u",
                          value->ul);
    counters_set_paused(agent->counters, value->ul == 1);
    return 0;
}
