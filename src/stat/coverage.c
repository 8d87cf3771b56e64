#include "stat/coverage.h"

#include <inttypes.h>

#include "stat/aggr.h"

char *coverage_describe(struct collector *collector, struct target *target)
{
    AUTO_FREE_ITEMS struct vec words = {0};
    long double unused;

    if (target->ran_before || target->start == START_MISSED)
        vec_append(&words, alloc_text("late"));
    vec_for_each (const struct evsel, evsel, &collector->evlist.evsels) {
        if (!event_follows_tasks(evsel->event))
            continue;
        aggr_target(collector, evsel->event, target, &unused);

        const struct count *count = counts_find(&target->counts, 0, evsel);
        const struct reading times = count ? count_times(count, evsel->event) : (struct reading){0};
        const bool is_whole = target->is_live ? target_is_covered(target, evsel) : count && count->is_whole;
        if (!is_whole || times.running < times.enabled)
            vec_append(&words, alloc_format("%s=%" PRIu64 "/%" PRIu64 "%s", evsel->named->name, times.running,
                                            times.enabled, is_whole ? "" : ":partial"));
    }
    return text_join(&words, ",");
}
