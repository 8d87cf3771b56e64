/* Keeps the records that are on counting on every online CPU that has their event. */
#pragma once

#include "base/clock.h"
#include "counting/record.h"
#include "engine/engine.h"
#include "host/host.h"

struct fleet;

struct fleet *fleet_new(const struct engine *engine, struct host *host, const struct clock *clock);
void fleet_free(struct fleet *fleet);

/* The records that are on, in the order they were added. */
const struct list *fleet_records(const struct fleet *fleet);
bool fleet_paused(const struct fleet *fleet);
bool fleet_covers(const struct fleet *fleet, const struct record *record, int cpu);

/* On every CPU or on none. With `exclusive`, only if nothing then has to wait for the PMU. */
int fleet_add(struct fleet *fleet, const struct list *records, bool exclusive, struct reason *why);
void fleet_remove(struct fleet *fleet, const struct list *records);

void fleet_pause(struct fleet *fleet);
/* Stays paused if it fails. */
int fleet_resume(struct fleet *fleet, bool exclusive, struct reason *why);

/* Follows CPUs that came or went, and makes the next reads fresh ones. */
void fleet_refresh(struct fleet *fleet);
/* The same, and finds a CPU that went and came back, at the price of reading every counter. */
void fleet_inspect(struct fleet *fleet);
/* Returns whether to call again soon. */
bool fleet_tend(struct fleet *fleet);

enum gauge_state fleet_read(struct fleet *fleet, struct record *record, int cpu);
/* Why the gauges of an online CPU are closed. */
const char *fleet_trouble(struct fleet *fleet, int cpu);
