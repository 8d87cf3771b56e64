/* The events of the CPU and of the kernel, from libpfm4. Unlike PAPI, it works on any CPU and sysctl. */
#pragma once

#include "events/event.h"
#include "util/reason.h"
#include "util/vec.h"

/* Appends every event of the cores and each of its unit masks, not yet probed. */
void natives_enumerate(struct vec *events);

/* The uncore event with that name, which has no unit mask, or NULL. There are too many to list. */
struct event *natives_uncore(const char *name);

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
