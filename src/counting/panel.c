#include "counting/panel.h"

#include <stdlib.h>
#include <string.h>

#include "engine/component_set.h"
#include "util/alloc.h"

/* Energy registers wrap after some minutes. */
#define RENEW_AFTER (10 * SECOND)
/* A client that samples once in each lifetime of PAPI's cache comes a little early half of the time. */
#define CACHE_WAIT (50 * MILLISECOND)

struct dial {
    const struct event *event;
    bool in_set;
    bool valid;
    bool fell;
    long double first; /* readings of the present set */
    long double last;
    long double total;
    uint64_t time;
};

struct panel {
    struct common *common;
    int component;
    struct progress progress;
    struct vec dials; /* by slot */

    struct component_set *set; /* or NULL */
    struct vec members;        /* its dials */
    struct quirks quirks;
    uint64_t started_at;
    uint64_t read_at;
    uint64_t round;
    char *read_trouble;
};

struct panel *panel_new(struct common *common, int component)
{
    struct panel *panel = alloc_array(1, sizeof(*panel));

    *panel = (struct panel){.common = common, .component = component};
    return panel;
}

static struct dial *dial_of(struct panel *panel, const struct order *order)
{
    struct dial *dial = vec_get(&panel->dials, order->slot);

    if (!dial) {
        dial = alloc_array(1, sizeof(*dial));
        dial->event = order->event;
        vec_put(&panel->dials, order->slot, dial);
    }
    return dial;
}

/* A known counter that falls has been reset, as when a network interface is made anew. */
static void take_reading(struct dial *dial, long double reading, bool is_first)
{
    if (is_first)
        dial->first = reading;
    if (dial->event->quirks.raw_until_changed && !dial->event->instant && reading == dial->first)
        reading = 0;
    if (!is_first && reading >= dial->last)
        dial->total += reading - dial->last;
    else if (!is_first && dial->event->quirks.kind_is_guessed)
        dial->fell = true;
    dial->last = reading;
}

static void read_set(struct panel *panel)
{
    const uint64_t before = panel->read_at;
    struct reason why;
    const bool failed = component_set_read(panel->set, &why) < 0;

    panel->read_at = panel->common->clock->now();
    panel->round = panel->common->round;
    free(panel->read_trouble);
    panel->read_trouble = failed ? alloc_text(why.text) : NULL;
    vec_for_each (struct dial, dial, &panel->members) {
        long double reading = 0;

        dial->time += panel->read_at - before;
        dial->valid = !failed && component_set_value(panel->set, dial_index, dial->event, &reading);
        if (dial->valid)
            take_reading(dial, reading, !dial->in_set);
        dial->in_set = dial->in_set || dial->valid;
    }
}

/* Unless PAPI would only repeat itself for longer than we can wait. */
static void read_afresh(struct panel *panel, uint64_t patience)
{
    const uint64_t fresh_at =
        panel->read_at + panel->quirks.cached_for + (panel->quirks.cached_for ? 1000 : 0);
    const uint64_t now = panel->common->clock->now();

    if (fresh_at > now + patience)
        return;
    if (fresh_at > now)
        panel->common->clock->sleep(fresh_at - now);
    read_set(panel);
}

static void stop_set(struct panel *panel)
{
    if (panel->set)
        component_set_destroy(panel->set);
    panel->set = NULL;
    vec_for_each (struct dial, dial, &panel->members)
        dial->in_set = dial->valid = false;
    vec_clear(&panel->members);
    free(panel->read_trouble);
    panel->read_trouble = NULL;
}

static int start_set(struct panel *panel, const struct vec *dials, struct reason *why)
{
    struct vec events = {0};

    if (dials->count == 0)
        return 0;
    vec_for_each (const struct dial, dial, dials)
        vec_append(&events, dial->event);

    const int error = component_set_start(&panel->set, &events, why);
    vec_clear(&events);
    if (error < 0)
        return error;

    vec_for_each (const struct dial, dial, dials)
        vec_append(&panel->members, dial);
    panel->quirks = ((const struct dial *)dials->items[0])->event->quirks;
    panel->started_at = panel->read_at = panel->common->clock->now();
    read_set(panel);
    return 0;
}

static bool holds_exactly(const struct panel *panel, const struct vec *dials)
{
    vec_for_each (const struct dial, dial, dials)
        if (!vec_has(&panel->members, dial))
            return false;
    return dials->count == panel->members.count;
}

static int match_roster(struct panel *panel, bool renew, struct reason *why)
{
    const struct roster *roster = &panel->common->roster;
    struct vec wanted = {0};
    int error = 0;

    vec_for_each (const struct order, order, &roster->on)
        if (order->event->origin == ORIGIN_COMPONENT && order->event->component == panel->component &&
            !roster->paused)
            vec_append(&wanted, dial_of(panel, order));

    if (renew || !holds_exactly(panel, &wanted)) {
        /* What PAPI has not shown yet would be missing from the events that go on. */
        if (panel->set)
            read_afresh(panel, wanted.count > 0 ? 2 * SECOND : 0);
        stop_set(panel);
        error = start_set(panel, &wanted, why);
    }
    vec_clear(&wanted);
    return progress_note(&panel->progress, panel->common, error, why);
}

int panel_sync(struct panel *panel, struct reason *why)
{
    struct common *common = panel->common;
    const bool renew =
        panel->set && panel->quirks.wraps && common->clock->now() >= panel->started_at + RENEW_AFTER;
    const int error =
        renew || progress_is_due(&panel->progress, common) ? match_roster(panel, renew, why) : 0;

    if (panel->set && panel->quirks.wraps && common->wake_at > panel->started_at + RENEW_AFTER)
        common->wake_at = panel->started_at + RENEW_AFTER;
    return error;
}

void panel_free(struct panel *panel)
{
    stop_set(panel);
    vec_free_items(&panel->dials);
    free(panel->progress.trouble);
    free(panel);
}

void panel_zero(struct panel *panel)
{
    vec_for_each (struct dial, dial, &panel->dials) {
        if (dial) {
            dial->total = 0;
            dial->time = 0;
            dial->fell = false;
        }
    }
}

static const struct dial *read_dial(struct panel *panel, const struct order *order)
{
    if (panel->set && panel->round != panel->common->round)
        read_afresh(panel, CACHE_WAIT);
    return dial_of(panel, order);
}

bool panel_value(struct panel *panel, const struct order *order, long double *value, struct reason *words)
{
    const struct dial *dial = read_dial(panel, order);
    const bool is_no_counter = dial->fell && !dial->event->instant;

    *value = dial->event->instant ? dial->last : dial->total;
    if (words && !vec_has(&panel->members, dial))
        reason_set(words, 0, "it has no EventSet: %s", progress_trouble(&panel->progress));
    else if (words && !dial->valid)
        reason_set(words, 0, "%s",
                   panel->read_trouble ? panel->read_trouble : "PAPI cannot read this sensor");
    else if (words && is_no_counter)
        reason_set(words, 0, "it fell, so it is no counter; give it an alias with ! in the config");
    else if (words)
        reason_set(words, 0, "counting");
    return dial->valid && !is_no_counter;
}

uint64_t panel_time(struct panel *panel, const struct order *order)
{
    return read_dial(panel, order)->time;
}

const char *panel_trouble(const struct panel *panel)
{
    return panel->progress.trouble ? panel->progress.trouble : panel->read_trouble;
}
