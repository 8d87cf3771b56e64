/* What the counters can be asked. */
#include "counting/inside.h"

struct counters_settings counters_settings(const struct counters *counters)
{
    return counters->settings;
}

bool counters_paused(const struct counters *counters)
{
    return counters->common.roster.paused;
}

uint64_t counters_version(const struct counters *counters)
{
    return counters->common.version;
}

void counters_list(const struct counters *counters, struct vec *events)
{
    vec_for_each (const struct order, order, &counters->common.roster.on)
        vec_append(events, order->event);
}

bool counters_is_on(const struct counters *counters, const struct event *event)
{
    return roster_find(&counters->common.roster, event) != NULL;
}

const struct targets *counters_targets(const struct counters *counters)
{
    return &counters->targets;
}

const struct vec *counters_thresholds(const struct counters *counters)
{
    return &counters->thresholds;
}

/* NULL unless the event should be counting. */
static const struct order *running_order(const struct counters *counters, const struct event *event)
{
    return counters_paused(counters) ? NULL : roster_find(&counters->common.roster, event);
}

static bool read_value(struct counters *counters, const struct order *order, long double *value,
                       struct reason *words)
{
    struct fleet *fleet = counters_fleet(counters, order->event);

    if (!fleet)
        return panel_value(counters_panel(counters, order->event->component), order, value, words);
    if (fleet_read(fleet, order, words) != GAUGE_COUNTING)
        return false;
    *value = (long double)fleet_total(fleet, order);
    return true;
}

bool counters_value(struct counters *counters, const struct event *event, long double *value)
{
    const struct order *order = running_order(counters, event);

    return order && read_value(counters, order, value, NULL);
}

bool counters_cpu_value(struct counters *counters, const struct event *event, int cpu, uint64_t *value)
{
    const struct order *order = running_order(counters, event);

    return order && fleet_cpu_value(counters_fleet(counters, event), order, cpu, value);
}

bool counters_target_value(struct counters *counters, const struct event *event, enum target_kind kind,
                           int id, uint64_t *value)
{
    const struct order *order = running_order(counters, event);
    struct target *target = order ? targets_find(&counters->targets, kind, id) : NULL;

    return target && target_value(target, order, value);
}

struct reading counters_times(struct counters *counters, const struct event *event)
{
    const struct order *order = roster_find(&counters->common.roster, event);
    struct fleet *fleet = counters_fleet(counters, event);

    if (!fleet) {
        const uint64_t time = panel_time(counters_panel(counters, event->component), order);

        return (struct reading){.enabled = time, .running = time};
    }
    fleet_read(fleet, order, NULL);
    return fleet_times(fleet, order);
}

void counters_describe(struct counters *counters, const struct event *event, struct reason *state)
{
    const struct order *order = running_order(counters, event);
    long double value;

    if (order)
        read_value(counters, order, &value, state);
    else
        reason_set(state, 0, "paused");
}

const char *counters_component_trouble(const struct counters *counters, int component)
{
    const struct panel *panel = vec_get(&counters->panels, (size_t)component);

    return panel ? panel_trouble(panel) : NULL;
}
