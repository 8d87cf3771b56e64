/* Finds events in the imported tables. It reads them at the first search, and keeps 8 bytes for each event.
 */
#pragma once

#include "util/perf_table.h"

struct table_index;

/* It reads nothing yet. */
struct table_index *table_index_new(const char *sysconf_folder, const char *model);
void table_index_free(struct table_index *index);

/* It changes with the files, and is 0 if there are none. */
uint32_t table_index_stamp(const struct table_index *index);
/*
 * Appends the rows of the first file that has the key, one for each PMU, for the caller to free. Returns why
 * a file is left out, or NULL.
 */
const char *table_index_find(struct table_index *index, const char *key, struct vec *rows);
