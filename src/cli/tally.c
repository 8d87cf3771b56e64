#include "cli/tally.h"

#include <math.h>

static const struct event_sample unknown = {NAN, NAN, NAN, NAN, NAN};

void tally_init(struct tally *tally, const struct vec *columns, double from)
{
    *tally =
        (struct tally){.columns = columns,
                       .from = from,
                       .last = ALLOC(struct sample, .serial = NAN, .start = NAN, .elapsed = NAN, .runs = NAN),
                       .marks = alloc_array(columns->count + 1, sizeof(*tally->marks))};
    report_init(&tally->report, columns);
    for (enum cgroup_time which = 0; which < CGROUP_TIMES; which++)
        tally->last->times[which] = NAN;
    for (size_t i = 0; i < columns->count; i++)
        tally->marks[i] = (struct mark){unknown, NAN, false, false, NAN};
}

void tally_clear(struct tally *tally)
{
    report_clear(&tally->report);
    free(tally->marks);
    free(tally->last);
}

static bool differ(long double a, long double b)
{
    return isnan(a) ? !isnan(b) : a != b;
}

static unsigned int lacks_of(const struct event_sample *sample)
{
    return isnan(sample->lacks) ? 0 : (unsigned int)sample->lacks;
}

void tally_mark(struct tally *tally, unsigned int lacks)
{
    vec_for_each (struct total, total, &tally->report.totals)
        total->lacks |= lacks;
}

void tally_finish(struct tally *tally)
{
    vec_for_each (struct total, total, &tally->report.totals)
        if (tally->marks[total_index].is_due)
            total->lacks |= LACKS_STRETCH;
    if (tally->is_gone && !tally->has_ended)
        tally_mark(tally, LACKS_END);
}

static bool began_in_window(const struct tally *tally, const struct sample *sample)
{
    if (isnan(sample->start))
        return tally->is_watched || tally->from == 0;
    return sample->start >= tally->from - (tally->is_watched ? LONGEST_FETCH : 0);
}

static bool is_late(const struct tally *tally, const struct sample *sample)
{
    for (size_t i = 0; i < tally->columns->count; i++)
        if (lacks_of(&sample->events[i]) & LACKS_START)
            return true;
    return false;
}

/* The agent's totals have started from 0, or this is the first sample. */
static void begin_anew(struct tally *tally, const struct sample *sample)
{
    struct report *report = &tally->report;
    const bool is_whole = began_in_window(tally, sample);
    const bool was_cut = tally->has_samples && !tally->has_ended;

    if (tally->has_samples) {
        tally->is_gone = true;
        tally_finish(tally);
    }
    tally->was_restarted = tally->was_restarted || was_cut;
    /* After a restart of the agent, the same run goes on. */
    report->runs += !was_cut || !is_late(tally, sample);
    if (isnan(report->start))
        report->start = is_whole && !isnan(sample->start) ? (double)sample->start : sample->time;

    for (size_t i = 0; i < tally->columns->count; i++) {
        /* With no coverage of its own, a target has the gaps of the machine since the window began. */
        const long double since = sample->events[i].since;
        const bool has_no_gap = isnan(sample->events[i].lacks) && since / SECOND <= tally->from;

        tally->marks[i] = (struct mark){.last = unknown, .target_since = sample->since};
        if (is_whole)
            tally->marks[i].last = (struct event_sample){0, 0, 0, 0, has_no_gap ? since : -1};
    }
    tally->last->elapsed = is_whole ? 0 : sample->elapsed;
    tally->last->runs = is_whole ? 1 : sample->runs;
    for (enum cgroup_time which = 0; which < CGROUP_TIMES; which++)
        tally->last->times[which] = is_whole ? 0 : sample->times[which];
    tally->has_ended = false;
}

static bool has_gap(const struct mark *mark, const struct event_sample *now, const struct sample *sample)
{
    if (!isnan(now->lacks) && !(lacks_of(now) & LACKS_STRETCH))
        return false;
    /* The agent may learn of a CPU only after the end. */
    if (mark->is_final)
        return lacks_of(now) & ~lacks_of(&mark->last) & LACKS_STRETCH;
    /* An older archive does not say when the gaps were. */
    if (isnan(now->since) && isnan(sample->since))
        return !isnan(now->lacks) || mark->is_due;
    /* In a gap the first has no value, and so it equals nothing. */
    return mark->last.since != now->since || differ(mark->target_since, sample->since);
}

static uint64_t growth_of(long double before, long double after)
{
    return after >= before ? (uint64_t)(after - before) : 0;
}

/* Returns it, if it is the whole growth since the last sample and no more; or else NAN. */
static double add_growth(struct total *total, const struct mark *mark, const struct event_sample *now,
                         const struct sample *sample)
{
    /* Nothing tells how far it had come before it started from 0. */
    const bool fell = now->total < mark->last.total;

    total->value = (isnan(total->value) ? 0 : total->value) + now->total - (fell ? 0 : mark->last.total);
    total->enabled += growth_of(fell ? 0 : mark->last.enabled, now->enabled);
    total->running += growth_of(fell ? 0 : mark->last.running, now->running);
    total->lacks |= lacks_of(now) & ~lacks_of(&mark->last) & LACKS_START;
    if (fell || has_gap(mark, now, sample)) {
        total->lacks |= LACKS_STRETCH;
        return NAN;
    }
    return mark->is_due ? NAN : (double)(now->total - mark->last.total);
}

static void move_mark(struct mark *mark, const struct event_sample *now, const struct sample *sample,
                      bool is_final)
{
    const struct event_sample before = mark->last;

    *mark = (struct mark){*now, sample->since, false, is_final, mark->growth};
    /* A text of coverage has the times only once they differ. */
    if (isnan(now->enabled) && now->total >= before.total) {
        mark->last.enabled = before.enabled;
        mark->last.running = before.running;
    }
}

/* Returns whether any has grown. */
static bool take_events(struct tally *tally, const struct sample *sample, bool has_run)
{
    bool has_grown = false;

    vec_for_each (struct total, total, &tally->report.totals) {
        const struct event_sample *now = &sample->events[total_index];
        struct mark *mark = &tally->marks[total_index];

        mark->growth = NAN;
        if (total->column->is_instant) {
            total->value = now->total;
        } else if (isnan(now->total)) {
            mark->is_due = mark->is_due || has_run;
        } else {
            has_grown = has_grown || now->total != mark->last.total;
            if (!isnan(mark->last.total))
                mark->growth = add_growth(total, mark, now, sample);
            else if (has_run || mark->is_due)
                total->lacks |= LACKS_STRETCH;
            move_mark(mark, now, sample, tally->has_ended);
        }
    }
    return has_grown;
}

/* They come and go together, and cover the time that the first of them gives. */
static void take_cgroup_times(struct tally *tally, const struct sample *sample)
{
    double *sums = tally->report.times;
    long double *last = tally->last->times;
    bool has_grown = true;

    for (enum cgroup_time which = 0; which < CGROUP_TIMES; which++) {
        if (isnan(sample->times[which]))
            return;
        has_grown = has_grown && sample->times[which] >= last[which];
    }
    for (enum cgroup_time which = 0; which < CGROUP_TIMES; which++) {
        if (has_grown)
            sums[which] = fmax(sums[which], 0) + (double)(sample->times[which] - last[which]);
        last[which] = sample->times[which];
    }
}

static void take_times(struct tally *tally, const struct sample *sample)
{
    struct report *report = &tally->report;
    struct sample *last = tally->last;

    if (sample->elapsed >= last->elapsed)
        report->elapsed =
            (isnan(report->elapsed) ? 0 : report->elapsed) + (double)(sample->elapsed - last->elapsed);
    if (sample->runs > last->runs)
        report->runs += (unsigned int)(sample->runs - last->runs);
    else if (isnan(sample->runs) && tally->has_ended && sample->elapsed > last->elapsed)
        report->runs++;
    last->elapsed = isnan(sample->elapsed) ? last->elapsed : sample->elapsed;
    last->runs = isnan(sample->runs) ? last->runs : sample->runs;
    last->serial = isnan(sample->serial) ? last->serial : sample->serial;
    last->time = sample->time;
}

/* The agent adds up the elapsed times of several runs, so only that of one gives its end. */
double tally_end_of(const struct sample *sample)
{
    return sample->has_ended && !(sample->runs > 1) ? (double)(sample->start + sample->elapsed) : NAN;
}

bool tally_take(struct tally *tally, const struct sample *sample)
{
    if (!sample->is_there) {
        tally->is_gone = tally->has_samples;
        tally->is_watched = true;
        return false;
    }

    const bool is_new = !tally->has_samples || (!isnan(sample->serial + tally->last->serial) &&
                                                sample->serial != tally->last->serial);
    const bool is_first_point = is_new && !began_in_window(tally, sample);
    if (is_new)
        begin_anew(tally, sample);
    else if (tally->is_gone && isnan(sample->serial))
        tally_mark(tally, LACKS_STRETCH);
    if (is_first_point && tally->has_samples)
        tally_mark(tally, LACKS_START);

    const bool knows_time = !isnan(sample->elapsed + tally->last->elapsed);
    const bool may_have_run =
        !is_first_point &&
        (knows_time ? sample->elapsed > tally->last->elapsed || is_new : !tally->has_ended);
    take_times(tally, sample);
    take_cgroup_times(tally, sample);
    tally->has_ended = sample->has_state ? sample->has_ended : tally->has_ended;
    for (size_t i = 0; i < tally->columns->count && may_have_run; i++)
        tally->marks[i].is_final = false;

    const bool has_run = (take_events(tally, sample, may_have_run) && !is_first_point) || may_have_run;
    if (has_run)
        tally->report.end = isnan(tally_end_of(sample)) ? sample->time : tally_end_of(sample);
    tally->has_samples = tally->is_watched = true;
    tally->is_gone = false;
    return has_run;
}

void tally_skip(struct tally *tally, const struct sample *sample)
{
    tally_finish(tally);
    for (size_t i = 0; i < tally->columns->count; i++)
        tally->marks[i] = (struct mark){sample->events[i], sample->since, false, false, NAN};
    *tally->last = *sample;
    tally->has_samples = true;
}

void tally_restart(struct tally *tally)
{
    report_clear(&tally->report);
    report_init(&tally->report, tally->columns);
    tally->from = tally->report.start = tally->last->time;
    /* Its next value would also cover the time before. */
    for (size_t i = 0; i < tally->columns->count; i++)
        if (tally->marks[i].is_due)
            tally->marks[i] = (struct mark){unknown, NAN, false, false, NAN};
}
