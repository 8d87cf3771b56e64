/* Reads the jobs of one node, from its archives or its agent. */
#pragma once

#include "cli/job/gaps.h"
#include "cli/job/name.h"
#include "cli/job/part.h"

struct node {
    /* The caller sets these, and leaves the rest zeroed. */
    struct history *history; /* or NULL for the agent */
    struct window window;
    struct job_name *name; /* of the one that is chosen, or NULL for all jobs */
    bool keeps_series;

    struct vec metrics;
    struct vec events; /* that are on for cgroups */
    struct query query;
    struct vec parts; /* of all jobs */
    void *by_path;
    struct vec present; /* those of the last sample */
    struct vec running; /* since the machine's last sample */
    struct sample_times times;

    /* Energy and memory traffic belong to the whole node. These are of the time in which a chosen one ran. */
    struct query machine_query;
    struct tally machine;
    struct series series;
    struct vec moments;
    struct meter meter;
    struct energy_account account; /* with no name, of all the time */
};

/* Exits if the source cannot tell one time from another. */
void node_check_window(struct window window);
/* Makes it the source's host, from that time of day on. */
void node_open(struct node *node, double from);
void node_close(struct node *node);
/* Reads up to the first sample after that time of day, and finishes the chosen parts that have figures. */
void node_read(struct node *node, double until);
/* Whether a node that is not open has a sample in that time, with the names of all of its cgroups. */
bool node_has_sample(struct history *history, struct window time);
