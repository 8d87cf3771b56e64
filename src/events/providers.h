/* Where events come from. Each function is in the file that its name starts with. */
#pragma once

#include "events/event.h"

/* Appends every preset that PAPI has a name for, probed. Call it after natives_enumerate(). */
void presets_enumerate(const struct host *host, struct vec *events);

/* Appends the events of PAPI's other components, by name, and to `warnings` what had to be left out. */
void sensors_enumerate(struct vec *events, struct vec *warnings);

/*
 * Makes the event of a name such as perf.sched__sched_switch, in any letter case. Returns -ENOENT if there is
 * no such tracepoint, and -EOPNOTSUPP and why if the agent cannot look.
 */
int tracepoints_find(const struct host *host, const char *name, struct event **found, struct reason *why);

/* Fills an empty vec with those that a glob such as sched:* matches. Returns -E2BIG past `limit`. */
int tracepoints_match(const struct host *host, const char *glob, size_t limit, struct vec *events,
                      struct reason *why);

/* Appends every event of the cores and each of its unit masks, not yet probed. */
void natives_enumerate(struct vec *events);

/* The uncore event with that name, which has no unit mask, or NULL. There are too many to list. */
struct event *natives_uncore(const char *name);

/* Appends the name of each of libpfm4's tables for the cores. */
void natives_list_core_pmus(struct vec *names);
/* The PMU whose events PAPI spells without a prefix, or NULL. */
const char *natives_default_pmu(void);

/* Adds the native event of that spelling as an operand, or else gives the event a refusal. */
void natives_add_operand(struct event *event, const char *native, double weight);

/*
 * A native event with the unit masks and PMU modifiers that `masks` names, as "A__B__c_2", or NULL and why.
 * Each is looked up first, so nothing that a user typed reaches libpfm4 or PAPI unchecked.
 */
struct event *natives_combine(const struct event *base, char *masks, struct reason *why);

/* The event of a hexadecimal code, as "r0011", or NULL if it is none. */
struct event *natives_raw(const char *code);

/* The operand as an EventSet must be given it to count what its encoding says. The caller frees it. */
char *natives_spell_for_papi(const struct operand *operand);
