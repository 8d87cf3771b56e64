/*
 * The events of the kernel's PMUs, under pmu.: those that sysfs names, and any encoding of their terms. The
 * event of a family, as uncore_imc is of the boxes uncore_imc_N, has an operand for each of its PMUs.
 */
#pragma once

#include "events/event.h"

/* Fills an empty vec with every named event of each PMU and each family, probed. */
void sysfs_enumerate(const struct host *host, struct vec *events);

/* The PMUs that one name stands for. */
struct pmu_match {
    const char *name; /* as sysfs spells it */
    struct vec pmus;  /* for the caller to clear */
};

/* A PMU or a family, in any letter case and with or without uncore_. False if there is none. */
bool sysfs_match(struct host *host, const char *name, struct pmu_match *match);

/* The event of what perf takes between the slashes, not yet probed; or NULL and why. */
struct event *sysfs_make(const struct pmu_match *match, const char *terms, struct reason *why);
/* The same from what follows the PMU in a name, as config_0x3c__config1_0x2. */
struct event *sysfs_make_by_name(const struct pmu_match *match, const char *rest, struct reason *why);
/* Gives a plain count a scale and a unit, as the files beside an event in sysfs do. */
void sysfs_scale(struct event *event, double scale, const char *unit);
