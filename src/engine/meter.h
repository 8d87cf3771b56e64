/* The gauges of one CPU, with any engine. A meter with no gauges holds nothing. */
#pragma once

#include "engine/engine.h"

/* By name, in any letter case, or NULL. */
const struct engine *meter_find_engine(const char *name);

/* All or nothing. Gauges that the meter has already are scheduled with the new ones. */
int meter_add(struct meter *meter, const struct vec *gauges, struct reason *why);
/* Reads them a last time. */
void meter_remove(struct meter *meter, const struct vec *gauges);
void meter_clear(struct meter *meter);

/* Starts a new round: until the next, each counter is read at most once. */
void meter_expire(struct meter *meter);
void meter_read(struct meter *meter, struct gauge *gauge);

/* Whether every gauge is on the PMU at this moment. */
bool meter_runs_everything(struct meter *meter);
/* Returns whether to call again soon. */
bool meter_tend(struct meter *meter);
