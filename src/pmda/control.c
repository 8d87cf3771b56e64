#include "pmda/control.h"

#include <inttypes.h>

#include "catalog/lookup.h"

int control_fetch_empty(UNUSED struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->cp = "";
    return PMDA_FETCH_STATIC;
}

/* Makes the value of what `print` writes about the events that are on. */
static int fetch_printed(struct agent *agent, pmAtomValue *value,
                         void (*print)(FILE *out, struct counters *counters, const struct list *events))
{
    struct list events = {0};
    size_t length;
    FILE *out = open_memstream(&value->cp, &length);

    if (!out)
        return -ENOMEM;
    counters_list(agent->counters, &events);
    print(out, agent->counters, &events);
    list_clear(&events);
    fclose(out);
    return PMDA_FETCH_DYNAMIC;
}

static void print_enabled(FILE *out, struct counters *counters, const struct list *events)
{
    list_for_each (const struct event, event, events)
        if (counters_seconds_left(counters, event) < 0)
            fprintf(out, "%s%s", ftell(out) > 0 ? "," : "", event->name);
}

int control_fetch_enable(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    return fetch_printed(agent, value, print_enabled);
}

static void print_status(FILE *out, struct counters *counters, const struct list *events)
{
    const char *idle = counters_paused(counters) ? "paused" : "stopped";

    fprintf(out, "Papi is %s, has multiplexing %s", counters_running(counters) ? "running" : idle,
            counters_settings(counters).multiplex ? "enabled" : "disabled");
    list_for_each (const struct event, event, events) {
        uint64_t total;

        fprintf(out, ", %s(%" PRId64 "): ", event->name, counters_seconds_left(counters, event));
        if (counters_value(counters, event, &total))
            fprintf(out, "%" PRIu64, total);
        else
            fputs("no value", out);
    }
}

int control_fetch_status(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    return fetch_printed(agent, value, print_status);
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
    struct list events = {0};
    const int error = lookup_list(agent->catalog, value->cp, &events, why);

    if (error == 0)
        counters_disable(agent->counters, &events);
    list_clear(&events);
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
