/* The times for which a node has no samples. */
#pragma once

#include "cli/metric.h"

/* The agent keeps a job for that long after its end. */
#define JOB_LINGER 120

/* The times of a node's samples. Zeroed, it has none. */
struct sample_times {
    double *all;
    size_t count;
    double usual; /* between two, once it is finished; or 0 */
};

void sample_times_add(struct sample_times *times, double time);
void sample_times_finish(struct sample_times *times);
/* How long after a sample the next may be missed. */
double sample_times_slack(const struct sample_times *times);
/* On its gaps in that time, as "has no samples from A to B"; or NULL. The caller frees it. */
char *sample_times_describe_gaps(const struct sample_times *times, struct window within);

/* A node that a job ran on has a sample of it in this time, unless it has none at all. */
struct window gaps_time_of_job(double start, double end);

/* The times in which a whole job could go unseen, of all nodes. Zeroed, there is none. */
struct blind_times {
    struct vec all;
    bool is_sorted;
};

void blind_times_add(struct blind_times *blind, const struct sample_times *times);
/* Whether some node has no sample in all of that time. */
bool blind_times_cover(struct blind_times *blind, struct window time);
