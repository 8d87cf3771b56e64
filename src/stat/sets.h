/* What is asked of a target's counter sets, and carrying it out. stat/reconcile.c decides when. */
#pragma once

#include "backend/backend.h"

/* Has every set updated. */
void sets_mark(struct sets *sets);
void sets_want(struct sets *sets, const struct evlist *wanted);
/* Has the sets on those CPUs, or all for NULL, closed and opened anew. Until then they give no value. */
void sets_reopen(struct sets *sets, const struct cpu_list *cpus);
/* Like that for all, and drops what their open counters still report. */
void sets_discard(struct sets *sets);
/* Opens and closes what has been asked. Returns false if time ran out; the next call then goes on. */
bool sets_update(struct sets *sets);

/* A set that has an error, or NULL. */
const struct counter_set *sets_find_failed(const struct sets *sets);

/* The set for that CPU if it counts the event, or else NULL and why. */
struct counter_set *sets_find_counting(const struct sets *sets, int cpu, const struct evsel *evsel,
                                       struct reason *why);
/* Whether each CPU that has the event counts it. */
bool sets_all_count(const struct sets *sets, const struct evsel *evsel, struct reason *why);
