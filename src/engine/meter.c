#include "engine/meter.h"

#include <strings.h>

const struct engine *meter_find_engine(const char *name)
{
    static const struct engine *const engines[] = {&perf_engine, &eventset_engine, NULL};

    for (const struct engine *const *engine = engines; *engine; engine++)
        if (strcasecmp((*engine)->name, name) == 0)
            return *engine;
    return NULL;
}

static bool is_added(const struct gauge *gauge)
{
    return gauge_state(gauge) != GAUGE_CLOSED;
}

int meter_add(struct meter *meter, const struct vec *gauges, struct reason *why)
{
    const size_t count_before = meter->gauges.count;

    if (gauges->count == 0)
        return 0;
    vec_for_each (struct gauge, gauge, gauges)
        if (!is_added(gauge))
            vec_append(&meter->gauges, gauge);

    const int error = meter->engine->arrange(meter, gauges, why);
    if (error < 0) {
        meter->gauges.count = count_before;
        if (count_before == 0)
            meter_clear(meter);
    }
    return error;
}

static void shrink(struct meter *meter)
{
    const struct vec nothing = {0};
    struct reason why;

    /* Starting afresh is the only other way to free the counters. */
    if (meter->engine->arrange(meter, &nothing, &why) < 0)
        meter->lost = true;
}

void meter_remove(struct meter *meter, const struct vec *gauges)
{
    if (gauges->count == 0)
        return;
    meter_expire(meter);
    vec_for_each (struct gauge, gauge, gauges) {
        meter_read(meter, gauge);
        gauge_unbind(gauge);
        vec_remove(&meter->gauges, gauge);
    }
    if (meter->gauges.count == 0)
        meter_clear(meter);
    else
        shrink(meter);
}

static void read_all(struct meter *meter)
{
    meter_expire(meter);
    vec_for_each (struct gauge, gauge, &meter->gauges)
        meter_read(meter, gauge);
}

void meter_clear(struct meter *meter)
{
    read_all(meter);
    vec_for_each (struct gauge, gauge, &meter->gauges)
        gauge_unbind(gauge);
    vec_clear(&meter->gauges);
    shrink(meter);
    meter->lost = false;
}

void meter_expire(struct meter *meter)
{
    meter->round++;
}

void meter_read(struct meter *meter, struct gauge *gauge)
{
    for (size_t i = 0; i < gauge->event->operand_count; i++)
        if (gauge->terms[i].source)
            meter->engine->read(meter, gauge->terms[i].source);
    gauge_advance(gauge);
}

static uint64_t read_missed(struct meter *meter)
{
    uint64_t missed = 0;

    read_all(meter);
    vec_for_each (const struct gauge, gauge, &meter->gauges)
        missed += gauge_missed(gauge);
    return missed;
}

bool meter_runs_everything(struct meter *meter)
{
    const uint64_t before = read_missed(meter);

    return read_missed(meter) == before;
}

bool meter_tend(struct meter *meter)
{
    return meter->gauges.count > 0 && meter->engine->tend && meter->engine->tend(meter);
}
