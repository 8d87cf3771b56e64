/* Reads one host's archives as one run of records. One archive is open at a time, as libpcp's context. */
#pragma once

#include "cli/history.h"

/* The next fetch gives the first record from that time of day on. */
void replay_start(struct history *history, double from);
/* Returns NULL at the end. A damaged archive ends early, with a sentence among the history's damages. */
pmResult *replay_fetch(const struct vec *metrics);
/* Whether pmlogger had stopped, or lost pmcd, between the last two records. */
bool replay_follows_break(void);
/* Opens an archive that has the metric, for a question about it. The fetches then start again. */
void replay_open_with(const struct metric *metric);
