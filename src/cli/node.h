/* Energy and memory traffic, which belong to the whole node and not to a job on it. */
#pragma once

#include "cli/json.h"
#include "cli/source.h"

enum {
    NODE_EVENT_COUNT = 4
};

/* Zeroed, it has no events. */
struct node {
    struct metric *metrics[NODE_EVENT_COUNT];
    struct vec samples;
};

/* Takes those of its events that are on or in the archives, and appends their metrics. */
void node_open(struct node *node, struct vec *metrics);
bool node_has_events(const struct node *node);
void node_take(struct node *node, const pmResult *result);
void node_clear(struct node *node);

/* Both use the shortest stretch between two samples that has all of that time, or all the samples. */
void node_print(const struct node *node, double start, double end, FILE *out);
void node_print_json(const struct node *node, double start, double end, struct json *json);
