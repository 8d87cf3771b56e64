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
    bool is_partial; /* the event was not on for all of the time */
    /* Both stay 0 while the agent says that the total is exact. */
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
/* Takes in a value of papi.attached.process_measured or .cgroup_measured, which may be NULL. */
void totals_take_measured(struct totals *totals, const char *measured);
void totals_clear(struct totals *totals);

void totals_print(const struct totals *totals, FILE *out);
void totals_print_json(const struct totals *totals, struct json *json);
