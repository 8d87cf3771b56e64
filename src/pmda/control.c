#include "pmda/control.h"

#include <inttypes.h>

#include "util/alloc.h"
#include "util/text.h"

int control_fetch_empty(UNUSED struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->cp = "";
    return PMDA_FETCH_STATIC;
}

int control_fetch_enable(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    struct vec events = {0};
    struct vec names = {0};

    counters_list(agent->counters, &events);
    vec_for_each (const struct event, event, &events)
        if (counters_seconds_left(agent->counters, event) < 0)
            vec_append(&names, event->name);
    value->cp = text_join(&names, ",");
    vec_clear(&names);
    vec_clear(&events);
    return PMDA_FETCH_DYNAMIC;
}

static char *describe_total(struct counters *counters, const struct event *event)
{
    char *text = alloc_format("%s(%" PRId64 "): ", event->name, counters_seconds_left(counters, event));
    long double total;

    if (counters_value(counters, event, &total))
        alloc_append(&text, event->number == NUMBER_REAL ? "%.15Lg" : "%.0Lf", total);
    else
        alloc_append(&text, "no value");
    return text;
}

int control_fetch_status(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    struct counters *counters = agent->counters;
    const char *idle = counters_paused(counters) ? "paused" : "stopped";
    struct vec events = {0};
    struct vec parts = {0};

    vec_append(&parts,
               alloc_format("Papi is %s, has multiplexing %s", counters_running(counters) ? "running" : idle,
                            counters_settings(counters).multiplex ? "enabled" : "disabled"));
    counters_list(counters, &events);
    vec_for_each (const struct event, event, &events)
        vec_append(&parts, describe_total(counters, event));
    value->cp = text_join(&parts, ", ");
    vec_free_items(&parts);
    vec_clear(&events);
    return PMDA_FETCH_DYNAMIC;
}

int control_fetch_auto_enable(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->ul = counters_settings(agent->counters).lease_seconds;
    return PMDA_FETCH_STATIC;
}

int control_fetch_multiplex(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->ul = counters_settings(agent->counters).multiplex;
    return PMDA_FETCH_STATIC;
}

int control_fetch_error(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->cp = agent->error.text;
    return PMDA_FETCH_STATIC;
}

int control_fetch_pause(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->ul = counters_paused(agent->counters);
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

    /* What cannot count here is off already, and a fleet's script disables the same list everywhere. */
    if (error == -EOPNOTSUPP)
        error = 0;
    if (error == 0)
        counters_disable(agent->counters, &events);
    vec_clear(&events);
    return error;
}

int control_store_auto_enable(struct agent *agent, const pmAtomValue *value, UNUSED struct reason *why)
{
    counters_set_lease(agent->counters, value->ul);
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
    return counters_set_paused(agent->counters, value->ul == 1, why);
}
