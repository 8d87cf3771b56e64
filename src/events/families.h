/* Fills the catalog from the files that describe this machine's CPUs. */
#pragma once

#include "events/family.h"

/*
 * Makes the portable counters count, and the presets that do not yet. For each name and kind of core, the
 * first of the families that matches and has the name decides. Calls `report` for each faulty line of a file
 * that is not built in.
 */
void families_apply(const struct vec *families, struct catalog *catalog,
                    void (*report)(void *context, const char *path, int line, const char *sentence),
                    void *context);
/* A line for each kind of core, with its model and the files that match it. The caller frees it. */
char *families_describe(const struct vec *families, const struct host *host);
