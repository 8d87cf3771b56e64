/* Which of a target's totals were final when it ended. Targets that ended alike share one record of that. */
#pragma once

#include "stat/collector.h"

/* For struct keeper, whose context is the collector. */
void ending_note(void *context, struct target *target);
void ending_drop(void *context, struct target *target);

/* Whether a target that has ended has a value of the event. */
bool ending_is_final(const struct target *target, const struct evsel *evsel);
/* Whether the event has counted for all of the target's life, or did until its end. */
bool ending_is_whole(const struct target *target, const struct evsel *evsel);
/* Whether an event was paused or held in its life, or turned off and on again. */
bool ending_had_break(const struct target *target);
/* Why it has no value if nothing was counted, as all may have happened in such a break; or NULL. */
const char *ending_explain_zero(const struct target *target, const struct evsel *evsel);
/* The first event that has no final count, and why; or NULL. */
const char *ending_trouble(const struct target *target);
