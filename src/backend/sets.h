/* What is asked of a back end's counter sets, and carrying it out. stat/reconcile.c decides when. */
#pragma once

#include "backend/backend.h"

/* Has every set updated. */
void sets_mark(struct sets *sets);
void sets_want(struct sets *sets, const struct evlist *wanted);
/* Has the sets on those CPUs, or all for NULL, closed and opened anew. Until then they give no value. */
void sets_reopen(struct sets *sets, const struct cpu_list *cpus);
/* Like that for all, and drops what their open counters still report. */
void sets_discard(struct sets *sets);
/* Has them updated if one has asked for that by now. Returns when one asks for it. */
uint64_t sets_mark_due(struct sets *sets, uint64_t now);
/* Opens and closes what has been asked. Returns false if it is not done; the next call then goes on. */
bool sets_update(struct sets *sets);

/* A set that has an error, or NULL. */
const struct counter_set *sets_find_failed(const struct sets *sets);

/* Whether an event of the list should be counting in them. */
bool sets_have_work(const struct sets *sets, const struct evlist *evlist);

/* These return -EINPROGRESS while the counters are being opened. Whether each CPU that has the event counts
 * it, */
int sets_check_all(const struct sets *sets, const struct evsel *evsel, struct reason *why);
/* and whether that CPU does, followed by sets_read_one(). */
int sets_read(const struct sets *sets, int cpu, const struct evsel *evsel, struct reason *why);
/* Has a set that has a state report what the event has counted. */
int sets_read_one(struct counter_set *set, const struct evsel *evsel, struct reason *why);

/* For a set that is being opened, or has an error. The CPU is -1 for a set that has none. */
int sets_explain(int cpu, const char *error_text, struct reason *why);
