/* The parts of the verb list. */
#pragma once

#include "cli/json.h"
#include "cli/metrics/plan.h"

struct listing {
    const char *word;  /* or NULL for all */
    json_t *entries;   /* of the part, or NULL for text */
    const char *title; /* that is still to be printed, or NULL */
    size_t count;
    struct reason refusal; /* of the group, event or metric that the word names */
    struct plan plan;      /* with the metrics that match */
    bool has_tables;
};

bool list_matches(const char *word, const char *name, const char *text);
void list_print(struct listing *listing, const char *name, const char *text);

void list_open_tables(struct listing *listing);
void list_metric_groups(struct listing *listing);
void list_metrics(struct listing *listing);
void list_imported_events(struct listing *listing);
