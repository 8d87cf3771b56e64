#include "pmda/overflow.h"

#include <ctype.h>
#include <inttypes.h>

#include "stat/control.h"
#include "util/alloc.h"
#include "util/text.h"

int overflow_fetch_thresholds(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    struct vec words = {0};

    vec_for_each (const struct threshold, threshold, &agent->counters->thresholds)
        vec_append(&words, alloc_format("%s=%" PRIu64, threshold->event->name, threshold->period));
    value->cp = text_join(&words, ",");
    vec_free_items(&words);
    return PMDA_FETCH_DYNAMIC;
}

static void close_up_around_equals(char *text)
{
    char *end = text;

    for (const char *at = text; *at; at++) {
        while (*at == '=' && end > text && isblank((unsigned char)end[-1]))
            end--;
        if (!isblank((unsigned char)*at) || end == text || end[-1] != '=')
            *end++ = *at;
    }
    *end = '\0';
}

/* The last = is the one, since a modifier may have its own. */
static int parse_threshold(struct agent *agent, char *word, struct vec *events, uint64_t *periods,
                           struct reason *why)
{
    char *equals = strrchr(word, '=');
    struct vec named = {0};
    uint64_t period;

    if (!equals || equals == word || !text_to_u64(equals + 1, &period) || period > INT64_MAX)
        return reason_set(why, -EINVAL, "%s is not EVENT=N, with N in digits and below 2^63",
                          reason_quote(word).text);
    *equals = '\0';

    int error = definitions_expand(&agent->config.definitions, word, &named, why);
    if (error == -EOPNOTSUPP && period == 0) {
        error = 0;
    } else if (error == 0 && named.count != 1) {
        error = reason_set(why, -EINVAL, "%s is a group; give each event its own threshold",
                           reason_quote(word).text);
    } else if (error == 0 && vec_has(events, named.items[0])) {
        error = reason_set(why, -EINVAL, "%s is in the list twice", reason_quote(word).text);
    } else if (error == 0) {
        periods[events->count] = period;
        vec_append(events, named.items[0]);
    }
    vec_clear(&named);
    return error;
}

int overflow_store_thresholds(struct agent *agent, const pmAtomValue *value, struct reason *why)
{
    uint64_t periods[LIST_LIMIT];
    struct vec words = {0};
    struct vec events = {0};

    close_up_around_equals(value->cp);

    int error = definitions_split(value->cp, &words, why);
    for (size_t i = 0; i < words.count && error == 0; i++)
        error = parse_threshold(agent, words.items[i], &events, periods, why);
    if (error == 0)
        error = agent_keep(agent, &events, why);
    if (error == 0)
        error = counters_set_thresholds(agent->counters, &events, periods, why);
    if (error == 0)
        agent_publish(agent, &events);
    vec_clear(&events);
    vec_clear(&words);
    return error;
}

static const struct threshold *threshold_at(const struct agent *agent, unsigned int instance)
{
    return indoms_find(&agent->indoms, INDOM_THRESHOLD, instance);
}

int overflow_fetch_count(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    const struct threshold *threshold = threshold_at(agent, instance);

    value->ull = threshold->taken + threshold->lost;
    return PMDA_FETCH_STATIC;
}

int overflow_fetch_lost(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    value->ull = threshold_at(agent, instance)->lost;
    return PMDA_FETCH_STATIC;
}

int overflow_fetch_throttled(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    value->ull = threshold_at(agent, instance)->throttles;
    return PMDA_FETCH_STATIC;
}

int overflow_fetch_state(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    struct reason state;

    threshold_describe(threshold_at(agent, instance), &state);
    value->cp = alloc_text(state.text);
    return PMDA_FETCH_DYNAMIC;
}
