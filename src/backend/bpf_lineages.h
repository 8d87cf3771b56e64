/*
 * Attached processes with their descendants. The processes that count for the same attached ones are a
 * lineage, and share a row. The programs put each new process in its parent's lineage, so it stays when that
 * exits.
 */
#pragma once

#include "backend/bpf.h"

struct bpf_ancestor {
    pid_t pid; /* first, for tree_by_number() */
    void *owner;
};

/* From now on each of these processes and its descendants count for its owner, who must have no lineage yet.
 */
int bpf_lineages_join(struct bpf *bpf, const struct vec *ancestors, struct reason *why);
/* Reports the last of the owner's counts. */
void bpf_lineages_leave(struct bpf *bpf, const void *owner);
/* Appends the owners of the lineages that had no room for a new process, and so count no more. */
void bpf_lineages_list_lost(const struct bpf *bpf, struct vec *owners);

/* Reports what all have counted, once in a round. */
void bpf_lineages_read(struct bpf *bpf);
/* Frees the rows of those that have no owner. */
void bpf_lineages_trim(struct bpf *bpf);
void bpf_lineages_clear(struct bpf *bpf);
