#include "cli/history.h"

#include <math.h>

#include "cli/events.h"
#include "cli/measured.h"

/* Of one total: what it had before the agent's last started from 0, and its latest sample. */
struct run {
    long double earlier;
    uint64_t earlier_running;
    uint64_t earlier_enabled;
    long double latest; /* or NAN */
    double seen_at;
};

const struct metric *history_open(struct history *history, struct vec *metrics)
{
    AUTO_FREE_ITEMS struct vec names = {0};

    events_list_on("papi.cgroup", &names);
    vec_for_each (const char, name, &names) {
        struct metric *metric = source_find("papi.cgroup.%s", name);

        if (!metric)
            continue;
        vec_append(&history->runs, ALLOC(struct run, .latest = NAN));
        vec_append(metrics, metric);
        totals_open_coverage(totals_add(&history->totals, name, metric), "cgroup", metrics);
    }
    history->of_state = state_open("papi.attached.cgroup_code", "papi.attached.cgroups", metrics);
    vec_append(metrics, history->of_measured = source_find("papi.attached.cgroup_measured"));
    vec_append(metrics, history->of_start = source_find("papi.attached.cgroup_start"));
    vec_append(metrics, history->of_elapsed = source_find("papi.attached.cgroup_elapsed"));
    history->run_start = history->run_elapsed = NAN;
    vec_for_each (const struct metric, metric, metrics)
        if (metric)
            return metric;
    return NULL;
}

static void close_run(struct total *total, struct run *run)
{
    if (!isnan(run->latest))
        total->value = run->earlier += run->latest;
    run->earlier_running += total->running;
    run->earlier_enabled += total->enabled;
    total->running = total->enabled = 0;
    run->latest = NAN;
}

/* An event whose samples stop before the cgroup does has been turned off, or had no final count. */
static void close_runs(struct history *history)
{
    vec_for_each (struct total, total, &history->totals.all) {
        struct run *run = history->runs.items[total_index];

        total->is_partial = total->is_partial || isnan(run->latest) ||
                            (run->seen_at < history->grew_at && run->seen_at < history->end);
        close_run(total, run);
    }
    if (!isnan(history->run_elapsed))
        history->earlier_elapsed += history->run_elapsed;
    history->run_elapsed = NAN;
}

static void take_times(struct history *history, const pmResult *result, double time)
{
    const long double start = source_number(result, history->of_start, history->instance) / SECOND;
    const long double elapsed = source_number(result, history->of_elapsed, history->instance) / SECOND;

    if (!isnan(start) && !isnan(history->run_start) && start != history->run_start) {
        close_runs(history);
        history->was_restarted = true;
    }
    if (!isnan(start) && isnan(history->run_start))
        history->start = (double)start;
    if (!isnan(start))
        history->run_start = start;
    if (!isnan(elapsed) && elapsed != history->run_elapsed) {
        history->run_elapsed = elapsed;
        history->grew_at = time;
        history->end = isnan(history->run_start) ? time : (double)(history->run_start + elapsed);
    }
}

/* Returns whether it has a value. */
static bool take_total(struct history *history, struct total *total, struct run *run, const pmResult *result,
                       double time)
{
    const long double value = source_number(result, total->metric, history->instance);

    if (isnan(value))
        return false;
    if (value < run->latest) {
        close_run(total, run);
        total->is_partial = true;
    }
    if (isnan(history->run_elapsed) && value != run->latest)
        history->grew_at = history->end = time;
    run->latest = value;
    run->seen_at = time;
    return true;
}

void history_take(struct history *history, const pmResult *result)
{
    const double time = source_seconds(&result->timestamp);
    AUTO_FREE char *measured = source_text(result, history->of_measured, history->instance);
    const struct state state = state_read(result, history->of_state, history->instance);
    bool has_cgroup = state.is_known;

    take_times(history, result, time);
    vec_for_each (struct total, total, &history->totals.all)
        has_cgroup = take_total(history, total, history->runs.items[total_index], result, time) || has_cgroup;
    if (!totals_take_coverage(&history->totals, result, history->instance) && measured)
        measured_take(&history->totals, measured);
    if (state.is_known) {
        state_clear(&history->state);
        history->state = state;
    }
    if (has_cgroup && !history->has_samples && isnan(history->run_start))
        history->start = history->last_time > 0 ? history->last_time : time;
    history->has_samples = history->has_samples || has_cgroup;
    history->last_time = time;
}

static bool keep_if_known(void *item, UNUSED void *context)
{
    struct total *total = item;

    if (!isnan(total->value) || !source_is_archive())
        return true;
    free(total->event);
    free(total);
    return false;
}

void history_finish(struct history *history)
{
    const bool knows_elapsed = !isnan(history->run_elapsed);

    close_runs(history);
    history->totals.elapsed = knows_elapsed ? (double)history->earlier_elapsed : NAN;
    vec_for_each (struct total, total, &history->totals.all) {
        const struct run *run = history->runs.items[total_index];

        total->running = run->earlier_running;
        total->enabled = run->earlier_enabled;
        if (isnan(total->value) && !source_is_archive())
            total->why_none =
                events_why_none(total->event, &history->state, "it was not on while the job ran");
    }
    vec_filter(&history->totals.all, keep_if_known, NULL);
}

void history_clear(struct history *history)
{
    totals_clear(&history->totals);
    vec_free_items(&history->runs);
    state_clear(&history->state);
}
