/*
 * Attached processes with their descendants. The processes that count for the same attached ones are a
 * lineage, and share a row. The programs put each new process in its parent's lineage, so it stays when that
 * exits.
 */
#pragma once

#include "target/bpf/bpf.h"

/* Each target's process and its descendants then count for it. It must have no lineage yet. */
int bpf_lineages_join(struct bpf *bpf, const struct vec *targets, struct reason *why);
/* Reports the last of the target's counts. */
void bpf_lineages_leave(struct bpf *bpf, const struct target *target);
/* Appends the targets of the lineages that had no room for a new process, and so count no more. */
void bpf_lineages_list_lost(const struct bpf *bpf, struct vec *targets);

/* Reports what all have counted, once in a generation. */
void bpf_lineages_read(struct bpf *bpf);
/* Frees the rows of those that have no target. */
void bpf_lineages_trim(struct bpf *bpf);
void bpf_lineages_clear(struct bpf *bpf);
