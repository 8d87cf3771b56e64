/* Each change edits what is wanted and syncs. If that fails, it takes the edit back and syncs again. */
#include <errno.h>
#include <stdlib.h>

#include "counting/attach.h"
#include "counting/fit.h"
#include "counting/inside.h"
#include "util/alloc.h"

int counters_check_engine(const struct counters *counters, struct reason *why)
{
    const struct engine *engine = counters->engine;

    return engine->check ? engine->check(cpu_list_next(host_online(counters->common.host), 0), why) : 0;
}

int counters_check_fit(const struct counters *counters, struct reason *why)
{
    struct load load = {.copies = counters->targets.patterns.count > 0 ? 2 : 1};

    vec_for_each (const struct target, target, &counters->targets.live) {
        if (target->kind == TARGET_PROCESS) {
            load.copies++;
            break;
        }
    }
    counters_list(counters, &load.events);
    vec_for_each (const struct threshold, threshold, &counters->thresholds)
        if (threshold->period > 0)
            vec_append(&load.sampled, threshold->event);

    const int error = fit_check(counters->common.host, &load, why);
    vec_clear(&load.sampled);
    vec_clear(&load.events);
    return error;
}

static int check_memory(struct reason *why)
{
    return alloc_restock() ? 0 : reason_set(why, -ENOMEM, "the agent is out of memory");
}

/* For an edit that asks for more. */
static int grow(struct counters *counters, struct reason *why)
{
    int error = check_memory(why);

    if (error == 0 && !counters->settings.multiplex)
        error = counters_check_fit(counters, why);
    if (error == 0)
        error = counters_sync(counters, counters->settings.multiplex ? SYNC_STRICT : SYNC_EXCLUSIVE, why);
    return error == 0 ? check_memory(why) : error;
}

static void settle(struct counters *counters)
{
    struct reason why;

    counters_sync(counters, SYNC_LENIENT, &why);
}

static int check_events(struct counters *counters, const struct vec *events, struct reason *why)
{
    size_t count = counters->common.roster.on.count;
    bool needs_engine = false;

    vec_for_each (const struct event, event, events) {
        const int error = event_check(event, why);

        if (error < 0)
            return error;
        count += !counters_is_on(counters, event);
        needs_engine = needs_engine || event->origin == ORIGIN_CORE;
        if (event->origin == ORIGIN_COMPONENT)
            counters_panel(counters, event->component);
    }
    if (count > COUNTERS_EVENT_LIMIT)
        return reason_set(why, -ENOSPC, "%zu events would be on, and the limit is %d; disable some", count,
                          COUNTERS_EVENT_LIMIT);
    return needs_engine ? counters_check_engine(counters, why) : 0;
}

/* Makes the events one batch. */
static int add_batch(struct counters *counters, const struct vec *events, struct reason *why)
{
    struct roster_past past;

    roster_add(&counters->common.roster, events, &past);

    const int error = grow(counters, why);
    if (error < 0) {
        roster_undo(&counters->common.roster, &past);
        settle(counters);
    }
    free(past.on);
    return error;
}

int counters_start(struct counters *counters, const struct vec *events, bool leased, struct reason *why)
{
    int error = 0;

    if (events->count == 0 || (error = check_events(counters, events, why)) < 0 ||
        (error = add_batch(counters, events, why)) < 0)
        return error;
    vec_for_each (const struct event, event, events)
        roster_find(&counters->common.roster, event)->leased = leased;
    return 0;
}

int counters_enable(struct counters *counters, const struct vec *events, struct reason *why)
{
    return counters_start(counters, events, false, why);
}

void counters_disable(struct counters *counters, const struct vec *events)
{
    roster_remove(&counters->common.roster, events);
    settle(counters);
}

static bool keep_if_set(void *item, void *context)
{
    struct threshold *threshold = item;

    (void)context;
    if (threshold->period > 0)
        return true;
    threshold_free(threshold);
    return false;
}

void counters_reset(struct counters *counters)
{
    struct vec events = {0};

    vec_for_each (struct threshold, threshold, &counters->thresholds)
        threshold->period = 0;
    vec_filter(&counters->thresholds, keep_if_set, NULL);
    counters_list(counters, &events);
    counters_disable(counters, &events);
    vec_clear(&events);

    fleet_zero(counters->cores);
    fleet_zero(counters->others);
    vec_for_each (struct panel, panel, &counters->panels)
        if (panel)
            panel_zero(panel);
    targets_zero(&counters->targets);
}

int counters_set_multiplex(struct counters *counters, bool multiplex, struct reason *why)
{
    const bool before = counters->settings.multiplex;
    struct vec events = {0};

    counters->settings.multiplex = multiplex;
    if (multiplex || !before)
        return 0;

    /* Adding everything again merges counters that were open twice, and tells whether all of it runs. */
    counters_list(counters, &events);
    const int error = add_batch(counters, &events, why);
    vec_clear(&events);
    counters->settings.multiplex = error < 0;
    return error;
}

int counters_set_paused(struct counters *counters, bool paused, struct reason *why)
{
    struct roster *roster = &counters->common.roster;

    if (roster->paused == paused)
        return 0;
    roster->paused = paused;

    const int error = paused ? 0 : grow(counters, why);
    if (paused || error < 0) {
        roster->paused = true;
        settle(counters);
    }
    return error;
}

int counters_attach(struct counters *counters, const struct vec *words, bool must_exist, struct reason *why)
{
    struct attach_past past = {0};

    vec_for_each (const char, word, words)
        if (*word == '/' && !counters->engine->counts_cgroups)
            return reason_set(why, -EOPNOTSUPP,
                              "the %s engine cannot count %s: PAPI knows no cgroups; set engine = perf",
                              counters->engine->name, reason_quote(word).text);

    counters_begin(counters);
    int error = attach_words(&counters->targets, words, must_exist, &past, why);
    if (error < 0 || (error = grow(counters, why)) < 0) {
        counters_begin(counters);
        attach_undo(&counters->targets, &past);
        settle(counters);
    }
    vec_clear(&past.started);
    return error;
}

int counters_detach(struct counters *counters, const struct vec *words, struct reason *why)
{
    counters_begin(counters);
    return detach_words(&counters->targets, words, why);
}

static struct threshold *threshold_of(struct counters *counters, const struct event *event)
{
    vec_for_each (struct threshold, threshold, &counters->thresholds)
        if (threshold->event == event)
            return threshold;

    struct threshold *threshold =
        threshold_new(&counters->common, counters->rings_fd, event, ++counters->last_serial);
    vec_append(&counters->thresholds, threshold);
    return threshold;
}

static int edit_thresholds(struct counters *counters, const struct vec *events, const uint64_t *periods,
                           struct reason *why)
{
    size_t count = 0;

    vec_for_each (const struct event, event, events) {
        const int error = periods[event_index] > 0 ? threshold_check(event, periods[event_index], why) : 0;

        if (error < 0)
            return error;
        threshold_of(counters, event)->period = periods[event_index];
    }
    vec_for_each (const struct threshold, threshold, &counters->thresholds)
        count += threshold->period > 0;
    if (count > COUNTERS_THRESHOLD_LIMIT)
        return reason_set(why, -ENOSPC, "%zu events would have a threshold, and the limit is %d", count,
                          COUNTERS_THRESHOLD_LIMIT);
    return 0;
}

int counters_set_thresholds(struct counters *counters, const struct vec *events, const uint64_t *periods,
                            struct reason *why)
{
    uint64_t before[COUNTERS_THRESHOLD_LIMIT] = {0};

    if (events->count > (size_t)2 * COUNTERS_THRESHOLD_LIMIT)
        return reason_set(why, -ENOSPC, "the list has %zu thresholds, and the limit is %d", events->count,
                          COUNTERS_THRESHOLD_LIMIT);
    vec_for_each (const struct threshold, threshold, &counters->thresholds)
        before[threshold_index] = threshold->period;

    int error = edit_thresholds(counters, events, periods, why);
    if (error < 0 || (error = grow(counters, why)) < 0) {
        vec_for_each (struct threshold, threshold, &counters->thresholds)
            threshold->period = threshold_index < COUNTERS_THRESHOLD_LIMIT ? before[threshold_index] : 0;
        settle(counters);
    }
    vec_filter(&counters->thresholds, keep_if_set, NULL);
    return error;
}
