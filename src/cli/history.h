/*
 * Adds up the samples of one cgroup. The agent's totals start from 0 with the cgroup, so the last sample has
 * all of it, also what came before the first. They start again after a restart of the agent, or a reset.
 */
#pragma once

#include "cli/state.h"
#include "cli/totals.h"

/* Zeroed, it has taken no sample. */
struct history {
    struct totals totals;
    int instance;
    struct state state; /* at the last sample */
    double start;       /* times of day, in seconds; from the samples, if the agent's are not there */
    double end;
    bool has_samples;
    bool was_restarted;

    struct state_metrics of_state;
    struct metric *of_measured, *of_start, *of_elapsed; /* each may be NULL */
    struct vec runs;                                    /* for each total */
    double last_time;      /* of the last sample, whether or not it had the cgroup */
    double grew_at;        /* the last sample that showed it alive since the one before */
    long double run_start; /* the agent's, since its totals last started from 0 */
    long double run_elapsed;
    long double earlier_elapsed;
};

/* Appends the metrics to fetch. Returns one of those that have the cgroups as instances, or NULL. */
const struct metric *history_open(struct history *history, struct vec *metrics);
void history_take(struct history *history, const pmResult *result);
/* After the last sample. It leaves out the events that never had a value, unless they are on now. */
void history_finish(struct history *history);
void history_clear(struct history *history);
