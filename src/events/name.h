/* From PAPI's or the kernel's spelling of an event to its name in PCP. Archives hold these names. */
#pragma once

#include "util/util.h"

enum {
    NAME_BYTE_LIMIT = 256
};

/* Joins a unit mask or modifier to its event, so that no leaf of the namespace is also a folder. */
#define NAME_MASK_JOINT "__"

#define NAME_OF_PMUS "pmu."

/* Always a legal name. The caller frees it. */
char *name_from_spelling(const char *spelling);

/* As pmu.power.energy_pkg, or only up to the last dot if `event` is NULL. */
char *name_from_sysfs(const char *pmu, const char *event);
/* Whether two spellings of a PMU, or of its event, make the same part of a name in any letter case. */
bool name_is_part_for(const char *a, const char *b);

/* The number of single-character edits between two names, in any letter case. */
size_t name_distance(const char *a, const char *b);
