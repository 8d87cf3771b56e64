/* The rows of all cgroups, attached or not. A cgroup's `handle` is its row. */
#pragma once

#include "target/bpf/bpf.h"

/* Opens the targets' tree of cgroups, unless it is open. From now on the programs tell of each change. */
int bpf_cgroups_open(struct bpf *bpf, struct reason *why);
void bpf_cgroups_close(struct bpf *bpf);

/* Appends a batch of records. The cgroups that the last batch removed can still be found, for their names. */
void bpf_cgroups_take_records(struct bpf *bpf, struct vec *records);
/* For RECORD_CGROUP_MADE. */
void bpf_cgroups_add(struct bpf *bpf, const struct record *record);
/* For RECORD_CGROUP_REMOVED. It reports the last counts, so the intervals must have been closed since. */
void bpf_cgroups_remove(struct bpf *bpf, const struct record *record);
/* Takes in how many have found no row. */
void bpf_cgroups_take_misses(struct bpf *bpf);
/* NULL if it is not known. */
struct cgroup *bpf_cgroups_find(const struct bpf *bpf, uint64_t id);
