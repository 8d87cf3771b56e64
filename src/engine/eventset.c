/* The eventset engine: all of a CPU's terms in one PAPI EventSet, which any change replaces. */
#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "engine/engine.h"
#include "engine/papi_set.h"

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

static void eventset_read(struct meter *meter, struct sample *source)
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

static void collect_terms(const struct meter *meter, struct list *terms)
{
    struct list encodings = {0};

    list_for_each (const struct gauge, gauge, &meter->gauges) {
        for (size_t i = 0; i < gauge->event->term_count; i++) {
            encoding_include(&encodings, &gauge->event->terms[i].encoding);
            if (encodings.count > terms->count)
                list_append(terms, &gauge->event->terms[i]);
        }
    }
    list_clear(&encodings);
}

static bool holds_exactly(struct papi_set *set, const struct list *terms)
{
    if (!set || papi_set_size(set) != terms->count)
        return false;
    list_for_each (const struct term, term, terms)
        if (!papi_set_find(set, &term->encoding))
            return false;
    return true;
}

static void bind_gauges(const struct meter *meter, struct papi_set *set)
{
    list_for_each (struct gauge, gauge, &meter->gauges)
        for (size_t i = 0; i < gauge->event->term_count; i++)
            gauge_bind(gauge, i, papi_set_find(set, &gauge->event->terms[i].encoding));
}

/* The time between two sets counts as time off the PMU, so it is estimated and shows in the share. */
static void charge_gap(struct papi_set *old, const struct list *terms, uint64_t gap)
{
    list_for_each (const struct term, term, terms) {
        struct sample *sample = papi_set_find(old, &term->encoding);

        if (sample)
            sample->enabled += gap;
    }
}

/* The old set runs on while the new one is built, so a set that PAPI refuses costs nothing. */
static int replace_set(struct meter *meter, const struct list *terms, struct reason *why)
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

static int eventset_arrange(struct meter *meter, const struct list *together, struct reason *why)
{
    struct list terms = {0};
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
    list_clear(&terms);
    return error;
}

const struct engine eventset_engine = {
    .name = "eventset",
    .check = eventset_check,
    .arrange = eventset_arrange,
    .read = eventset_read,
};
