/* The files that describe families of CPUs. Those under cpus/ in the source are built in. */
#pragma once

#include "util/util.h"

/*
 * Appends a struct cpu_file for each *.conf in the folder, which may be missing, and then for each file that
 * is built in; both by their names. A line with a problem is reported and skipped.
 */
void cpu_folder_read(const char *folder, struct vec *cpu_files, struct vec *problems);
