/* Fills the catalog from the files that describe this machine's CPUs. */
#pragma once

#include "events/cpu_file.h"

/*
 * Makes the portable counters count, and the presets that do not yet. For each name and kind of core, the
 * first of the files that matches and has the name decides. Calls `report` for each faulty line of a file
 * that is not built in.
 */
void cpu_files_apply(const struct vec *cpu_files, struct catalog *catalog,
                     void (*report)(void *context, const char *path, int line, const char *sentence),
                     void *context);
/* A line for each kind of core, with its model and the files that match it. The caller frees it. */
char *cpu_files_describe(const struct vec *cpu_files, const struct host *host);
/* The value of papi.available.marks. The caller frees it. */
char *cpu_files_list_marks(const struct vec *cpu_files, const struct host *host);
