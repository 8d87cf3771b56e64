/* The totals of one command or job. */
#pragma once

#include "cli/json.h"
#include "cli/source.h"

struct total {
    char *event;
    struct metric *metric;
    long double value; /* or NAN */
    char *why_none;    /* or NULL */
    bool is_of_machine;
    bool is_partial;                                   /* the event was not on for all of the time */
    struct metric *of_enabled, *of_running, *of_lacks; /* its coverage; each may be NULL */
    /* Both are 0 if nothing says that the total is an estimate. */
    uint64_t running;
    uint64_t enabled;
};

struct totals {
    struct vec all;
    double elapsed; /* seconds, or NAN */
    bool is_late;   /* it had run before the agent counted it */
};

/* It has no value yet. */
struct total *totals_add(struct totals *totals, const char *event, struct metric *metric);
struct total *totals_find(const struct totals *totals, const char *event);
/* Appends the metrics to fetch. The scope is "process" or "cgroup". */
void totals_open_coverage(struct total *total, const char *scope, struct vec *metrics);
/* Returns false if the result has none. */
bool totals_take_coverage(struct totals *totals, const pmResult *result, int instance);
void totals_clear(struct totals *totals);

void totals_print(const struct totals *totals, FILE *out);
void totals_print_json(const struct totals *totals, struct json *json);
