/* Counts the roster's events on every online CPU that has them, for the whole machine or for one cgroup. */
#pragma once

#include "counting/common.h"
#include "engine/engine.h"

struct fleet;

/* `origins` has a bit for each origin of event that it takes. The site's CPU does not matter. */
struct fleet *fleet_new(struct common *common, const struct engine *engine, unsigned int origins,
                        struct site site);
void fleet_free(struct fleet *fleet);

int fleet_sync(struct fleet *fleet, struct reason *why);
/* Makes the next sync replace the counters on these CPUs. */
void fleet_give_up(struct fleet *fleet, const struct cpu_list *cpus);
void fleet_zero(struct fleet *fleet);

/* The worst state of any CPU. `words`, unless NULL, gets "counting" or what is wrong. */
enum gauge_state fleet_read(struct fleet *fleet, const struct order *order, struct reason *words);
/* False if there is no true value to give. */
bool fleet_cpu_value(struct fleet *fleet, const struct order *order, int cpu, uint64_t *value);
/* Summed over the CPUs, as of the last read. */
uint64_t fleet_total(struct fleet *fleet, const struct order *order);
struct reading fleet_times(struct fleet *fleet, const struct order *order);
