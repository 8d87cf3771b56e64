/* The eventset engine: all of a CPU's terms in one PAPI EventSet, which any change replaces. */
#include <errno.h>
#include <stdlib.h>

#include "engine/engine.h"
#include "engine/papi_set.h"
#include "util/alloc.h"
#include "util/clock.h"

struct eventset {
    struct papi_set *set;
    uint64_t round;
};

static int eventset_check(int cpu, struct reason *why)
{
    const int error = papi_set_check(cpu, why);

    if (error == -EOPNOTSUPP)
        reason_set(why, error, "the eventset engine cannot count here: %s; set engine = perf", why->text);
    return error;
}

static void eventset_read(struct meter *meter, struct reading *source)
{
    struct eventset *state = meter->state;

    (void)source;
    if (state->set && state->round != meter->round && !papi_set_read(state->set))
        meter->lost = true;
    state->round = meter->round;
}

static void read_now(struct meter *meter)
{
    meter->round++;
    eventset_read(meter, NULL);
}

static void collect_terms(const struct meter *meter, struct vec *terms)
{
    struct vec encodings = {0};

    vec_for_each (const struct gauge, gauge, &meter->gauges) {
        for (size_t i = 0; i < gauge->event->operand_count; i++) {
            encoding_include(&encodings, &gauge->event->operands[i].encoding);
            if (encodings.count > terms->count)
                vec_append(terms, &gauge->event->operands[i]);
        }
    }
    vec_clear(&encodings);
}

static bool holds_exactly(struct papi_set *set, const struct vec *terms)
{
    if (!set || papi_set_size(set) != terms->count)
        return false;
    vec_for_each (const struct operand, term, terms)
        if (!papi_set_find(set, &term->encoding))
            return false;
    return true;
}

static void bind_gauges(const struct meter *meter, struct papi_set *set)
{
    vec_for_each (struct gauge, gauge, &meter->gauges)
        for (size_t i = 0; i < gauge->event->operand_count; i++)
            gauge_bind(gauge, i, papi_set_find(set, &gauge->event->operands[i].encoding));
}

/* The time between two sets counts as time off the PMU, so it is estimated and shows in the share. */
static void charge_gap(struct papi_set *old, const struct vec *terms, uint64_t gap)
{
    vec_for_each (const struct operand, term, terms) {
        struct reading *sample = papi_set_find(old, &term->encoding);

        if (sample)
            sample->enabled += gap;
    }
}

/* The old set runs on while the new one is built, so a set that PAPI refuses costs nothing. */
static int replace_set(struct meter *meter, const struct vec *terms, struct reason *why)
{
    struct eventset *state = meter->state;
    struct papi_set *old = state->set;
    struct papi_set *set;
    int error = papi_set_build(&set, meter->site.cpu, terms, why);

    if (error < 0)
        return error;

    read_now(meter);
    const uint64_t stopped = monotonic_clock.now();
    if (old)
        papi_set_stop(old);

    error = papi_set_start(set, why);
    if (error < 0) {
        papi_set_destroy(set);
        meter->lost = true; /* so the old set is built again */
        return error;
    }

    state->set = set;
    read_now(meter);
    if (old)
        charge_gap(old, terms, monotonic_clock.now() - stopped);
    bind_gauges(meter, set);
    if (old)
        papi_set_destroy(old);
    return 0;
}

static int eventset_arrange(struct meter *meter, const struct vec *together, struct reason *why)
{
    struct vec terms = {0};
    int error = 0;

    (void)together;
    if (!meter->state)
        meter->state = alloc_array(1, sizeof(struct eventset));

    struct eventset *state = meter->state;
    collect_terms(meter, &terms);
    if (terms.count == 0) {
        if (state->set)
            papi_set_destroy(state->set);
        free(state);
        meter->state = NULL;
    } else if (holds_exactly(state->set, &terms)) {
        read_now(meter);
        bind_gauges(meter, state->set);
    } else {
        error = replace_set(meter, &terms, why);
    }
    meter->round++;
    vec_clear(&terms);
    return error;
}

const struct engine eventset_engine = {
    .name = "eventset",
    .check = eventset_check,
    .arrange = eventset_arrange,
    .read = eventset_read,
};
