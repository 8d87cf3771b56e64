/* The files that describe families of CPUs. Those under cpus/ in the source are built in. */
#pragma once

#include "util/util.h"

/*
 * Appends a struct family for each *.conf in the folder, which may be missing, and then for each file that is
 * built in; both by their names. A line with a problem is reported and skipped.
 */
void family_files_read(const char *folder, struct vec *families, struct vec *problems);
