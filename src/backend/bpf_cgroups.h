/* The rows of all cgroups, attached or not. What one counts goes to its own owner and those of its ancestors.
 */
#pragma once

#include "backend/bpf.h"

struct bpf_cgroup {
    uint64_t id; /* the inode of its folder */
    uint32_t row;
    char *name; /* NULL if it is longer than a path can be */
    struct bpf_cgroup *parent;
    size_t children;
    void *owner; /* or NULL */
};

/* Follows the cgroups that are mounted there, and gives a row to each that lacks one. */
void bpf_cgroups_scan(struct bpf *bpf, const char *root);
/* Appends the programs' records. The cgroups that the last batch removed can still be found, for their names.
 */
void bpf_cgroups_take_records(struct bpf *bpf, struct vec *records);
/* For RECORD_CGROUP_MADE. NULL if it is not below the root. */
struct bpf_cgroup *bpf_cgroups_add(struct bpf *bpf, const struct record *record);
/*
 * For RECORD_CGROUP_REMOVED. It reports the last of the counts, so the intervals must have been closed since.
 * NULL if it is not below the root.
 */
struct bpf_cgroup *bpf_cgroups_remove(struct bpf *bpf, const struct record *record);
/* NULL if it is not known. */
struct bpf_cgroup *bpf_cgroups_find(const struct bpf *bpf, uint64_t id);

/* Reports what all have counted, once in a round. */
void bpf_cgroups_read(struct bpf *bpf);
void bpf_cgroups_clear(struct bpf *bpf);
