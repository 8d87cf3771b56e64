#include "stat/coverage.h"

#include <inttypes.h>

#include "stat/aggr.h"
#include "stat/ending.h"
#include "stat/totals.h"

static bool is_late(const struct target *target)
{
    return target->ran_before || target->start == START_MISSED;
}

bool coverage_of_machine(struct collector *collector, const struct event *event, struct coverage *coverage)
{
    const struct evsel *evsel = evsels_find_on(&collector->evsels, event);

    if (!evsel || !collector_shows(collector, evsel))
        return false;

    const struct reading times = aggr_times(collector, event);
    *coverage = (struct coverage){.enabled = times.enabled,
                                  .running = times.running,
                                  .has_times = evsel_takes_turns(evsel),
                                  .since = evsel->whole_since > 0 ? evsel->whole_on : 0};
    return true;
}

bool coverage_of(struct collector *collector, const struct event *event, struct target *target,
                 struct coverage *coverage)
{
    const struct evsel *evsel = evsels_find(&collector->evsels, event);
    long double unused;

    if (!evsel || !event_follows_tasks(evsel->event) || !collector_shows(collector, evsel))
        return false;
    if (!aggr_target(collector, event, target, &unused) && !evsel->on)
        return false;

    const struct reading times = totals_times(target, evsel);
    *coverage = (struct coverage){
        .enabled = times.enabled, .running = times.running, .has_times = evsel_takes_turns(evsel)};
    if (!ending_is_whole(target, evsel))
        coverage->lacks |= LACKS_STRETCH;
    if (is_late(target))
        coverage->lacks |= LACKS_START;
    return true;
}

char *coverage_describe(struct collector *collector, struct target *target)
{
    AUTO_FREE_ITEMS struct vec words = {0};
    struct coverage coverage;

    if (is_late(target))
        vec_append(&words, alloc_text("late"));
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels) {
        if (!coverage_of(collector, evsel->event, target, &coverage))
            continue;

        const bool is_partial = coverage.lacks & LACKS_STRETCH;
        if (!is_partial && coverage.running >= coverage.enabled)
            continue;
        for (const struct event *name = evsel->event; name; name = name->next_name)
            vec_append(&words, alloc_format("%s=%" PRIu64 "/%" PRIu64 "%s", name->name, coverage.running,
                                            coverage.enabled, is_partial ? ":partial" : ""));
    }
    return text_join(&words, ",");
}
