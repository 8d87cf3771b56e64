/* The events and metrics of all tables for one model of CPU, and how the metrics refer to each other. */
#pragma once

#include "cli/metrics/expr.h"
#include "util/perf_table.h"

/* A set of kinds of core has a bit for each of the library's `cores`. */
#define ANY_KIND UINT32_MAX

struct perf_metric {
    const char *name; /* first, for the tree */
    const struct perf_row *row;
    size_t file;                  /* its place among the tables */
    bool is_own;                  /* and not perf's */
    struct expr *formula;         /* NULL if it has a fault */
    struct expr *threshold;       /* or NULL */
    char *fault;                  /* or NULL */
    struct perf_metric *namesake; /* the next with this name in any letter case */

    /* For library_check() to set. */
    uint32_t kinds;
    unsigned int depth; /* of its references, from 1 */
    bool is_being_checked;
};

/* Zeroed, it is empty. */
struct library {
    struct vec rows;
    struct vec metrics;
    struct vec cores; /* the names of the PMUs, if there is more than one kind of core */
    void *metrics_by_name;
    void *events_by_key;
    size_t files;
};

/* Adds copies of a table's rows. An earlier table's metric hides a later one's. Returns -E2BIG past a limit.
 */
int library_add(struct library *library, const struct vec *rows, bool is_own, struct reason *why);
int library_add_file(struct library *library, const char *path, const char *model, struct reason *why);
/* Call it after the last table. Returns -ELOOP for references in a circle, and -E2BIG for too long a chain.
 */
int library_check(struct library *library, struct reason *why);
void library_clear(struct library *library);

/* Its rows, or NULL. */
const struct vec *library_find_event(const struct library *library, const char *key);
/* The bit of a core's PMU, or ANY_KIND. */
uint32_t library_kind_of(const struct library *library, const char *pmu);
uint32_t library_kind_of_event(const struct library *library, const char *name);
/* Appends the metrics of that name: those with the same letter case, or else the others. */
void library_find(const struct library *library, const char *name, struct vec *metrics);
/* The same for a name in a metric's formula, which may be an event's. */
void library_follow(const struct library *library, const struct perf_metric *from, const char *name,
                    struct vec *metrics);
void library_find_group(const struct library *library, const char *group, struct vec *metrics);
/* Appends the names of its groups, for the caller to free. */
void perf_metric_list_groups(const struct perf_metric *metric, struct vec *groups);
