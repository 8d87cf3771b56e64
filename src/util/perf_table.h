/*
 * The files that pcp papi import stores, which have perf's events and metrics for one model of CPU.
 *
 * Format 1 is lines of printable ASCII, with a tab between two fields:
 *
 *     pmdapapi table, format 1
 *     model   MODEL
 *     event   NAME  PMU  TERMS    SCALE_AND_UNIT  DESCRIPTION
 *     metric  NAME  PMU  FORMULA  SCALE_AND_UNIT  DESCRIPTION  GROUPS  THRESHOLD
 *     end
 */
#pragma once

#include "util/util.h"

#define PERF_TABLE_SUFFIX ".table"
/* The other files are the user's own, and come first. */
#define PERF_TABLE_OF_PERF "perf" PERF_TABLE_SUFFIX

enum {
    PERF_TABLE_FILE_LIMIT = 16,
    PERF_TABLE_MEGABYTES = 16,
};

/* A field may be empty, and is never NULL. */
struct perf_row {
    char *name;
    char *pmu;
    char *text; /* an event's terms, or a metric's formula */
    char *scale;
    char *description;
    char *groups; /* with ; between them */
    char *threshold;
    bool is_metric;
};

/* The caller frees it. With an empty model, it is the folder of all models. */
char *perf_table_folder(const char *sysconf_folder, const char *model);
/* Appends the paths of a model's files, in the order in which they apply. */
void perf_table_list(const char *folder, struct vec *paths);

bool perf_table_is_own(const char *path);

/* A row lasts only for the call that it is given to. After an error, those that were given do not hold. */
int perf_table_read(const char *path, const char *model,
                    void (*take)(void *context, const struct perf_row *row, uint32_t offset), void *context,
                    struct reason *why);
/* The row at that offset, or NULL. The caller frees it. */
struct perf_row *perf_table_read_row(const char *path, uint32_t offset);
/* The whole file. The caller frees it. */
char *perf_table_print(const char *model, const struct vec *rows);

/* In one block, which the caller frees. */
struct perf_row *perf_row_copy(const struct perf_row *row);
/* Returns the factor of a scale such as 100%, or 1, and sets the unit. */
double perf_row_scale(const struct perf_row *row, const char **unit);
