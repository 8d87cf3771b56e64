#include "stat/counts.h"

#include <math.h>

/* Two clients may fetch within one turn of the kernel's rotation, and the second needs a value too. */
#define STALE_AFTER (100 * MILLISECOND)

void total_add(struct total *total, double count)
{
    const double rise = count - total->debt;

    total->debt = MAX(-rise, 0);
    total->fraction += MAX(rise, 0);
    if (total->fraction < 1)
        return;

    /* A counter of 64 bits wraps. */
    total->value += (uint64_t)(total->fraction < 0x1p64 ? total->fraction : fmod(total->fraction, 0x1p64));
    total->fraction -= floor(total->fraction);
}

/* A component's event has no operands, and one scaler for its times. */
static size_t scaler_count(const struct event *event)
{
    return MAX(event->operand_count, 1);
}

struct count *count_new(const struct evsel *evsel)
{
    struct count *count =
        alloc_array(1, sizeof(*count) + scaler_count(evsel->event) * sizeof(*count->scalers));

    count->started_in = evsel->started_in;
    return count;
}

void count_follow(struct count *count, const struct evsel *evsel)
{
    if (count->started_in == evsel->started_in)
        return;
    count_settle(count, evsel->event);
    for (size_t i = 0; i < scaler_count(evsel->event); i++) {
        struct scaler *scaler = &count->scalers[i];

        scaler->measured = scaler->rate = 0;
        scaler->measured_time = scaler->unmeasured_time = 0;
        scaler->has_run = false;
    }
    count->started_in = evsel->started_in;
}

struct count *counts_find(const struct counts *counts, int cpu, const struct evsel *evsel)
{
    const struct table *by_slot = table_get(&counts->by_cpu, (size_t)MAX(cpu, 0));

    return by_slot ? table_get(by_slot, evsel->slot) : NULL;
}

static struct count *add_count(struct counts *counts, int cpu, const struct evsel *evsel)
{
    const size_t index = (size_t)MAX(cpu, 0);
    struct table *by_slot = table_get(&counts->by_cpu, index);

    if (!by_slot)
        by_slot = table_put(&counts->by_cpu, index, alloc_array(1, sizeof(*by_slot)));
    return table_put(by_slot, evsel->slot, count_new(evsel));
}

struct count *counts_get(struct counts *counts, int cpu, const struct evsel *evsel)
{
    struct count *count = counts_find(counts, cpu, evsel);

    if (!count)
        return add_count(counts, cpu, evsel);
    count_follow(count, evsel);
    return count;
}

void count_add(struct count *count, const struct evsel *evsel, size_t operand, struct difference difference)
{
    struct scaler *scaler = &count->scalers[operand];
    const uint64_t enabled = difference.enabled;
    const uint64_t running = MIN(enabled, difference.running);

    scaler->enabled += enabled;
    scaler->running += running;
    if (difference.latest) {
        scaler->latest = *difference.latest;
        difference.value = 0;
    } else if (!evsel->event->instant) {
        scaler->counted += difference.value;
        scaler->still = difference.value > 0 ? 0 : scaler->still + running;
    }
    if (evsel->event->origin == ORIGIN_COMPONENT) {
        /* A known counter that falls has been reset, as when a network interface is made anew. */
        scaler->fell = scaler->fell || (difference.value < 0 && evsel->event->quirks.kind_is_guessed);
        total_add(&count->total, MAX(difference.value, 0));
    } else if (difference_is_measured(difference)) {
        scaler->measured += difference_scale(difference);
        scaler->measured_time += enabled;
    } else {
        scaler->unmeasured_time += enabled;
    }
}

void counts_report(const struct counter_set *set, const struct evsel *evsel, size_t operand,
                   struct difference difference)
{
    if (!set->discard)
        count_add(counts_get(set->owner, set->cpu, evsel), evsel, operand, difference);
}

static bool lacks_measure(const struct scaler *scaler)
{
    return scaler->unmeasured_time > 0 && scaler->measured_time <= scaler->unmeasured_time / LEAST_SHARE;
}

/* A difference waits for all its operands: with one missing it would rise too far, and then stand still. */
static bool must_wait(const struct count *count, const struct event *event)
{
    for (size_t i = 0; i < event->operand_count; i++)
        if (lacks_measure(&count->scalers[i]))
            return event_subtracts(event);
    return false;
}

void count_estimate_end(struct count *count, const struct event *event)
{
    for (size_t i = 0; i < event->operand_count; i++) {
        struct scaler *scaler = &count->scalers[i];

        if (!lacks_measure(scaler) || !scaler->has_run || scaler->unmeasured_time > STALE_AFTER)
            continue;
        scaler->measured += scaler->rate * (double)scaler->unmeasured_time;
        scaler->measured_time += scaler->unmeasured_time;
        scaler->unmeasured_time = 0;
    }
}

enum count_state count_settle(struct count *count, const struct event *event)
{
    const bool waits = event->operand_count > 1 && must_wait(count, event);
    enum count_state state = COUNT_CURRENT;
    double sum = 0;

    for (size_t i = 0; i < event->operand_count; i++) {
        struct scaler *scaler = &count->scalers[i];

        if (lacks_measure(scaler)) {
            if (scaler->unmeasured_time > STALE_AFTER)
                state = COUNT_STARVED;
            else if (!scaler->has_run && state == COUNT_CURRENT)
                state = COUNT_WAITING;
            continue;
        }
        if (waits)
            continue;
        if (scaler->measured_time > 0)
            scaler->rate = (float)(scaler->measured / (double)scaler->measured_time);
        if (scaler->unmeasured_time > 0)
            scaler->measured *= 1 + (double)scaler->unmeasured_time / (double)scaler->measured_time;
        sum += event->operands[i].weight * scaler->measured;
        scaler->has_run = scaler->has_run || scaler->measured_time > 0;
        scaler->measured = 0;
        scaler->measured_time = scaler->unmeasured_time = 0;
    }
    if (sum != 0)
        total_add(&count->total, sum);
    return state;
}

bool count_value(const struct count *count, const struct event *event, long double *value)
{
    /* Whole numbers stay whole, so that a sum is that of its instances. */
    if (!event->instant) {
        *value = (long double)count->total.value + (event->number == NUMBER_REAL ? count->total.fraction : 0);
        return true;
    }
    *value = event->origin == ORIGIN_COMPONENT ? count->scalers[0].latest : 0;
    for (size_t i = 0; i < event->operand_count; i++) {
        if (count->scalers[i].latest < 0)
            return false;
        *value += event->operands[i].weight * count->scalers[i].latest;
    }
    return true;
}

struct reading count_times(const struct count *count, const struct event *event)
{
    struct reading times = {0};

    for (size_t i = 0; i < scaler_count(event); i++) {
        const struct scaler *scaler = &count->scalers[i];

        if (scaler->enabled > 0 && times.enabled > 0)
            times =
                (struct reading){0, MIN(times.enabled, scaler->enabled), MIN(times.running, scaler->running)};
        else if (scaler->enabled > 0)
            times = (struct reading){0, scaler->enabled, scaler->running};
    }
    return times;
}

void counts_clear(struct counts *counts)
{
    table_for_each (struct table, by_slot, &counts->by_cpu)
        table_free_items(by_slot);
    table_free_items(&counts->by_cpu);
}
