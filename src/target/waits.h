/*
 * The kernel's times of an attached cgroup: running, waiting for a CPU and throttled; and a job's allocation.
 * They go with the cgroup's folder, so the agent also reads them between fetches, less and less often as the
 * cgroup grows old.
 */
#pragma once

#include "target/allocation.h"
#include "target/targets.h"
#include "util/cgroup_files.h"

struct waits {
    uint64_t totals[CGROUP_TIMES]; /* since it was attached */
    uint64_t last[CGROUP_TIMES];   /* as the kernel had them */
    uint64_t run;                  /* the start of the one that `last` is of, or 0 */
    uint64_t tried_at;
    uint64_t read_in; /* the generation */
    bool has_totals;
    struct allocation allocation;
    uint32_t allocation_run; /* the one that it is of */
};

/* Reads them once in a generation, as far as there is time. Returns false if there are none. */
bool waits_total(struct targets *targets, struct target *cgroup, enum cgroup_time which, uint64_t *total);
/* The same. Nothing is known of a cgroup that is no job. */
const struct allocation *waits_allocation(struct targets *targets, struct target *cgroup);
/* The user of all runs of a job, once that is sure. */
owner_id waits_owner(struct targets *targets, struct target *cgroup);
/* The times start from 0. */
void waits_zero(struct target *cgroup);
/* Reads some of those that are due. Returns when to call it again, or NEVER. */
uint64_t waits_sweep(struct targets *targets, uint64_t now);
