#include "cli/changes.h"

#include <math.h>

#include "cli/answers.h"
#include "cli/events.h"

/* Of three runs each of one program, about 3% of the pairs differ by more than so many of their spreads. */
#define SPREADS 2
/* Smaller counts, and smaller changes, come and go by chance: one migration more can be twice as many. */
#define LEAST_COUNT 100
#define LEAST_PERCENT 2

bool changes_is_report(const json_t *value)
{
    const json_t *events = json_object_get(value, "events");

    for (size_t i = 0; i < json_array_size(events); i++)
        if (!json_is_string(json_object_get(json_array_get(events, i), "event")))
            return false;
    return json_is_array(events) && json_is_object(json_object_get(value, "answers"));
}

static double number_in(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *text_in(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : otherwise;
}

static bool is_set(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

double change_percent(const struct change *change)
{
    const double before = change->before.value;
    const double after = change->after.value;

    return change->why_none ? NAN : after == before ? 0 : 100 * (after - before) / fabs(before);
}

/* A report with no repeats is taken to vary as much as the other. */
enum verdict change_verdict(const struct change *change)
{
    const double before = isnan(change->before.stddev) ? change->after.stddev : change->before.stddev;
    const double after = isnan(change->after.stddev) ? before : change->after.stddev;

    if (change->why_none || isnan(before))
        return VERDICT_UNKNOWN;
    return fabs(change->after.value - change->before.value) > SPREADS * hypot(before, after)
               ? VERDICT_BEYOND_SPREAD
               : VERDICT_WITHIN_SPREAD;
}

static struct change checked(struct change change)
{
    if (isnan(change.before.value) && isnan(change.after.value))
        change.why_none = "neither report has a value";
    else if (isnan(change.before.value) || isnan(change.after.value))
        change.why_none =
            isnan(change.before.value) ? "the first report has no value" : "the second report has no value";
    return change;
}

/* A code means another event on another CPU. A name of PAPI's, of perf's or of ours does not. */
static bool is_code(const char *event)
{
    return text_after(event, "perf_raw.") || (text_after(event, "pmu.") && strstr(event, "config"));
}

static void add_event(struct changes *changes, const json_t *before, const json_t *after)
{
    const json_t *either = before ? before : after;
    const char *name = text_in(either, "event", "");
    const char *unit = text_in(either, "unit", "");
    const bool is_time = strcmp(unit, "nanosec") == 0;
    struct change change = checked((struct change){name,
                                                   text_in(either, "label", name),
                                                   is_time ? "msec" : unit,
                                                   is_time ? 1.0 / MILLISECOND : 1,
                                                   {number_in(before, "count"), number_in(before, "stddev")},
                                                   {number_in(after, "count"), number_in(after, "stddev")},
                                                   NULL});

    if (!change.why_none && (is_set(before, "partial") || is_set(after, "partial")))
        change.why_none = "one of the counts lacks a part of the time";
    else if (!change.why_none && is_set(before, "whole_machine") != is_set(after, "whole_machine"))
        change.why_none = "only one of the counts is the whole machine's";
    else if (!change.why_none && changes->has_other_cpu && is_code(name))
        change.why_none = "its code means another event on another CPU";
    vec_append(&changes->events, ALLOC_COPY(change));
}

/* The same name comes first, and then another name of the same event. */
static const json_t *take_match(json_t *left, const char *event)
{
    const json_t *found = json_object_get(left, event);
    const char *key = event;

    for (const char *const *name = events_names_of(event); !found && name && *name; name++)
        found = json_object_get(left, key = *name);
    if (found)
        json_object_del(left, key);
    return found;
}

static void add_events(struct changes *changes, const json_t *before, const json_t *after)
{
    json_t *left = json_object();
    const char *key;
    json_t *event;

    for (size_t i = 0; (event = json_array_get(after, i)); i++)
        json_object_set(left, text_in(event, "event", ""), event);
    for (size_t i = 0; (event = json_array_get(before, i)); i++)
        add_event(changes, event, take_match(left, text_in(event, "event", "")));
    json_object_foreach(left, key, event)
    {
        add_event(changes, NULL, event);
    }
    json_decref(left);
}

static struct figure answer_in(const json_t *report, const char *name)
{
    return (struct figure){number_in(json_object_get(report, "answers"), name),
                           number_in(json_object_get(report, "answers_stddev"), name)};
}

static void add_answer(struct changes *changes, const json_t *before, const json_t *after,
                       struct answer_form form)
{
    const struct change change =
        checked((struct change){form.name, form.name, form.unit, form.factor, answer_in(before, form.name),
                                answer_in(after, form.name), NULL});

    if (!isnan(change.before.value) || !isnan(change.after.value))
        vec_append(&changes->answers, ALLOC_COPY(change));
}

/* The metrics of -M are scaled already. */
static void add_answers(struct changes *changes, const json_t *before, const json_t *after)
{
    json_t *const metrics[2] = {json_object_get(before, "metrics"), json_object_get(after, "metrics")};
    const char *name;
    json_t *metric;

    for (const struct answer_form *form = answer_forms; form < answer_forms + ANSWER_COUNT; form++)
        if (!json_object_get(metrics[0], form->name) && !json_object_get(metrics[1], form->name))
            add_answer(changes, before, after, *form);
    for (size_t i = 0; i < 2; i++) {
        json_object_foreach(metrics[i], name, metric)
        {
            if (i == 0 || !json_object_get(metrics[0], name))
                add_answer(
                    changes, before, after,
                    (struct answer_form){.name = name, .factor = 1, .unit = text_in(metric, "unit", "")});
        }
    }
}

static bool matters(const struct change *change)
{
    return change_verdict(change) != VERDICT_WITHIN_SPREAD && fabs(change_percent(change)) >= LEAST_PERCENT;
}

/* By the ratio, so that halving is as much as doubling. 0 for a count that changes by chance. */
static double size_of(const struct change *change)
{
    const double larger = fmax(change->before.value, change->after.value);
    const double smaller = fmin(change->before.value, change->after.value);
    const bool is_count = !*change->unit;

    if (!matters(change) || smaller < 0)
        return 0;
    if (is_count &&
        (change_verdict(change) == VERDICT_UNKNOWN || change->before.stddev + change->after.stddev > 0) &&
        (larger < LEAST_COUNT || larger - smaller < 3 * sqrt(larger)))
        return 0;
    return larger / (is_count ? fmax(smaller, 1) : smaller);
}

static void append_change(char **text, const struct change *change)
{
    const double percent = change_percent(change);

    if (isinf(percent))
        alloc_append(text, "rose from 0");
    else if (percent > 100)
        alloc_append(text, "rose to %.1f times as much", percent / 100 + 1);
    else
        alloc_append(text, "%s by %.*f%%", percent < 0 ? "fell" : "rose",
                     percent < -99 && percent > -100 ? 1 : 0,
                     fabs(percent < -99.9 && percent > -100 ? 99.9 : percent));
}

/* Time is the effect and a count may be the cause, so a clock is named only if it has changed far more. */
static const struct change *find_largest(const struct changes *changes)
{
    const struct change *most[2] = {NULL, NULL};
    double sizes[2] = {0, 0};

    vec_for_each (const struct change, change, &changes->events) {
        const bool is_clock = change->factor != 1;

        if (size_of(change) > sizes[is_clock]) {
            sizes[is_clock] = size_of(change);
            most[is_clock] = change;
        }
    }
    return most[sizes[1] > sizes[0] * sizes[0]];
}

static char *describe(const struct changes *changes)
{
    const struct change *most = find_largest(changes);
    bool has_counts = false;
    bool has_spread = change_verdict(&changes->elapsed) != VERDICT_UNKNOWN;
    char *text = NULL;

    vec_for_each (const struct change, change, &changes->events) {
        has_counts = has_counts || !change->why_none;
        has_spread = has_spread || change_verdict(change) != VERDICT_UNKNOWN;
    }
    if (most) {
        alloc_append(&text, "%s changed most is %s, which ", most->factor == 1 ? "The count that" : "What",
                     most->label);
        append_change(&text, most);
    } else {
        alloc_append(&text, !has_counts  ? "The reports have no count in common"
                            : has_spread ? "No count changed much beyond the spread of the repeats"
                                         : "No count changed much");
    }
    if (matters(&changes->elapsed)) {
        alloc_append(&text, "; the elapsed time ");
        append_change(&text, &changes->elapsed);
    }
    alloc_append(&text, has_spread || !has_counts ? "." : "; only stat -r can tell that from chance.");
    return text;
}

void changes_work_out(struct changes *changes, const json_t *before, const json_t *after)
{
    const char *cpus[2] = {text_in(before, "cpu", NULL), text_in(after, "cpu", NULL)};

    *changes = (struct changes){.has_other_cpu = cpus[0] && cpus[1] && strcmp(cpus[0], cpus[1]) != 0};
    changes->elapsed =
        checked((struct change){"elapsed",
                                "elapsed",
                                "s",
                                1,
                                {number_in(before, "elapsed"), number_in(before, "elapsed_stddev")},
                                {number_in(after, "elapsed"), number_in(after, "elapsed_stddev")},
                                NULL});
    add_events(changes, json_object_get(before, "events"), json_object_get(after, "events"));
    add_answers(changes, before, after);
    changes->sentence = describe(changes);
}

void changes_clear(struct changes *changes)
{
    vec_free_items(&changes->events);
    vec_free_items(&changes->answers);
    free(changes->sentence);
}
