/* What can be known before a counter is opened: whether there are descriptors for it, and room on the PMU. */
#pragma once

#include "target/attach.h"
#include "stat/collector.h"

enum {
    EVENT_LIMIT = 2048,
    /* The kernel takes about 1.4 kB for each. */
    COUNTER_LIMIT = 262144,
};

/* All that would be wanted after a store. */
struct proposal {
    const struct evlist *evlist;
    const struct vec *thresholds;
    const struct attach_plan *plan; /* or NULL */
};

static inline struct proposal limits_present(const struct collector *collector)
{
    return (struct proposal){&collector->evlist, &collector->thresholds, NULL};
}

struct cost limits_cost(const struct evlist *evlist, const struct host *host);
/* With multiplexing off, it also refuses what would not get on the PMU at once. */
int limits_check(struct collector *collector, struct proposal proposal, struct reason *why);
/* Returns -ENOSPC unless the PMU, with only the NMI watchdog on it, can count it all at once. */
int limits_check_fit(const struct collector *collector, struct proposal proposal, struct reason *why);
int limits_explain_crowded(int cpu, struct reason *why);

/*
 * Sets `no_room` of each live target, and returns whether any has none. The machine comes first, then the
 * host's targets, then the cgroups that users have made; and of each, those that have room already.
 */
bool limits_give_room(struct collector *collector);
/* For a target's `no_room`. */
int limits_explain(int error, struct reason *why);
/* Whether the groups that clients alone need would be too many for a user to add to. */
int limits_check_users_groups(const struct collector *collector, const struct evlist *draft,
                              struct reason *why);
