#include "engine/gauge.h"

#include <sys/param.h>

#include "util/alloc.h"
#include "util/clock.h"

/* An interval measured for less than this part of its length is no basis for an estimate; it grows on. */
#define LEAST_SHARE 1000
/* Two clients may fetch within one turn of the kernel's rotation, and the second needs a value too. */
#define STALE_AFTER (100 * MILLISECOND)

struct gauge *gauge_new(const struct event *event)
{
    struct gauge *gauge = alloc_array(1, sizeof(*gauge) + event->operand_count * sizeof(*gauge->terms));

    gauge->event = event;
    return gauge;
}

static void advance_term(struct gauge *gauge, size_t index)
{
    struct gauge_term *term = &gauge->terms[index];
    struct reading *unscaled = &term->unscaled;

    if (!term->source)
        return;

    const uint64_t enabled = term->source->enabled - term->last.enabled;
    const uint64_t running = MIN(enabled, term->source->running - term->last.running);

    unscaled->value += term->source->value - term->last.value;
    unscaled->enabled += enabled;
    unscaled->running += running;
    term->enabled += enabled;
    term->running += running;
    term->last = *term->source;

    if (unscaled->running == 0 || unscaled->running < unscaled->enabled / LEAST_SHARE)
        return;
    gauge->count += gauge->event->operands[index].weight * (long double)unscaled->value *
                    ((long double)unscaled->enabled / (long double)unscaled->running);
    *unscaled = (struct reading){0};
    term->has_run = true;
}

void gauge_bind(struct gauge *gauge, size_t term, struct reading *source)
{
    advance_term(gauge, term);
    gauge->terms[term].source = source;
    gauge->terms[term].last = *source;
}

void gauge_unbind(struct gauge *gauge)
{
    gauge_advance(gauge);
    for (size_t i = 0; i < gauge->event->operand_count; i++) {
        struct gauge_term *term = &gauge->terms[i];

        *term = (struct gauge_term){.enabled = term->enabled, .running = term->running};
    }
}

void gauge_advance(struct gauge *gauge)
{
    for (size_t i = 0; i < gauge->event->operand_count; i++)
        advance_term(gauge, i);
}

void gauge_zero(struct gauge *gauge)
{
    gauge->count = 0;
    for (size_t i = 0; i < gauge->event->operand_count; i++)
        gauge->terms[i].enabled = gauge->terms[i].running = 0;
}

long double gauge_take(struct gauge *gauge)
{
    const long double count = gauge->count;

    gauge->count = 0;
    return count;
}

enum gauge_state gauge_state(const struct gauge *gauge)
{
    enum gauge_state state = GAUGE_COUNTING;

    for (size_t i = 0; i < gauge->event->operand_count; i++) {
        const struct gauge_term *term = &gauge->terms[i];

        if (!term->source)
            return GAUGE_CLOSED;
        if (term->unscaled.enabled > STALE_AFTER)
            state = GAUGE_STARVED;
        else if (!term->has_run && term->unscaled.enabled > 0 && state == GAUGE_COUNTING)
            state = GAUGE_WAITING;
    }
    return state;
}

struct reading gauge_times(const struct gauge *gauge)
{
    struct reading times = {.enabled = UINT64_MAX, .running = UINT64_MAX};

    for (size_t i = 0; i < gauge->event->operand_count; i++) {
        times.enabled = MIN(times.enabled, gauge->terms[i].enabled);
        times.running = MIN(times.running, gauge->terms[i].running);
    }
    return times;
}

uint64_t gauge_missed(const struct gauge *gauge)
{
    uint64_t missed = 0;

    for (size_t i = 0; i < gauge->event->operand_count; i++)
        missed += gauge->terms[i].enabled - gauge->terms[i].running;
    return missed;
}
