#include "stat/implied.h"

/* The hardware counter that the event is on that CPU, or NULL if it is anything else. */
static const struct encoding *only_counter(const struct event *event, const struct host *host, int cpu)
{
    const struct operand *only = NULL;

    for (size_t i = 0; i < event->operand_count; i++) {
        if (!operand_covers(event, &event->operands[i], host, cpu))
            continue;
        if (only)
            return NULL;
        only = &event->operands[i];
    }
    return only && only->weight == 1 && operand_takes_turns(only) ? &only->encoding : NULL;
}

/* PAPI gives one event several presets, and enabling one of them does not give the others. */
static bool implies(const struct collector *collector, const struct event *cause, const struct event *event,
                    const struct cpu_list *cpus)
{
    if (cause->origin != ORIGIN_CORE || event->origin != ORIGIN_CORE ||
        (cause->preset >= 0 && event->preset >= 0))
        return false;
    cpu_list_for_each (cpu, cpus) {
        const struct encoding *ours = only_counter(event, collector->env.host, cpu);
        const struct encoding *theirs = ours ? only_counter(cause, collector->env.host, cpu) : NULL;

        if (!theirs || !encoding_equal(ours, theirs))
            return false;
    }
    /* Two engines cannot share a counter. */
    return cpus->end > 0 &&
           collector_machine_sets(collector, cause) == collector_machine_sets(collector, event);
}

static bool is_on_by_itself(const struct evsel *evsel)
{
    return evsel && evsel->on && !evsel->leased && !evsel->implied_by;
}

static const struct evsel *find_cause(const struct collector *collector, const struct vec *evsels,
                                      const struct event *event, bool must_be_on)
{
    struct cpu_list cpus;

    host_one_of_each_kind(collector->env.host, &cpus);
    vec_for_each (const struct evsel, evsel, evsels)
        if ((!must_be_on || is_on_by_itself(evsel)) && implies(collector, evsel->event, event, &cpus))
            return evsel;
    return NULL;
}

void implied_append(struct collector *collector, struct vec *evsels, struct vec *causes)
{
    AUTO_CLEAR struct vec named = {0};

    vec_for_each (const struct evsel, evsel, evsels)
        if (evsel_is_of_core_pmu(evsel))
            vec_append(&named, evsel);
    for (size_t i = 0; i < collector->impliable.count && named.count > 0; i++) {
        const struct event *event = collector->impliable.items[i];
        const struct evsel *own = evsels_find(&collector->evsels, event);
        const struct evsel *cause =
            is_on_by_itself(own) || vec_has(evsels, own) ? NULL : find_cause(collector, &named, event, false);

        if (cause) {
            evsels_get(&collector->evsels, &VEC_OF(event), evsels);
            vec_append(causes, cause);
        }
    }
}

void implied_drop(struct collector *collector)
{
    vec_for_each (struct evsel, evsel, &collector->evlist.evsels) {
        if (!evsel->on || !evsel->implied_by || evsel->implied_by->on)
            continue;

        const struct evsel *cause = find_cause(collector, &collector->evlist.evsels, evsel->event, true);
        evsel->on = cause != NULL;
        evsel->implied_by = cause;
    }
}
