/* What one job, or one chosen cgroup, has counted on one node. */
#pragma once

#include "cli/job/energy.h"
#include "cli/job/series.h"
#include "cli/query.h"

struct part {
    char *path; /* first, for tree_by_name() */
    struct tally tally;
    struct job_facts facts;
    struct state state; /* at its last sample */
    struct claim claim;
    bool has_run;   /* since the node's last sample */
    size_t seen_in; /* the number of the node's sample of cgroups */
    double cycles;  /* of the intervals in which the node's are known, */
    double of_node; /* and those */
    struct series series;
};

/* Takes over the id. */
struct part *part_new(const char *path, char *id, const struct query *query, double from);
void part_free(struct part *part);

/*
 * Takes its sample, which `id` has in the result. `last` is the time of the node's sample before, or NAN.
 * Returns whether it may have run since then.
 */
bool part_take(struct part *part, const struct query *query, const pmResult *result, int id,
               const struct sample *sample, double last, bool keeps_series);
/* For a sample of the node that does not have it. */
void part_take_absence(struct part *part);
/* Whether it ran between two samples of the window. */
bool part_has_figures(const struct part *part);
/* Works out its answers and its notes. It was due to have a sample by that time of day, if it still ran. */
void part_finish(struct part *part, const struct query *query, double due_by);
