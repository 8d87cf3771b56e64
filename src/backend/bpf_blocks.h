/* Lends the machine's counters to the BPF programs, and turns the sums in a row back into events. */
#pragma once

#include "backend/bpf.h"

/*
 * The counters of these perf_groups that have `members` take the place of those that the CPU had lent, in one
 * step. Returns -EINPROGRESS, and changes nothing, if time runs out.
 */
int bpf_blocks_lend(struct bpf *bpf, int cpu, const struct vec *groups, struct reason *why);
/* Whether each CPU that has the event adds it to rows of that kind. */
bool bpf_blocks_count(struct bpf *bpf, enum row_kind kind, const struct evsel *evsel, struct reason *why);

/* False if the counters must be lent anew for some kind of row to get them. */
bool bpf_blocks_serve_all(const struct bpf *bpf);

/* Has each CPU add what its running task has counted so far, and look up that task's rows again. */
void bpf_blocks_close_intervals(struct bpf *bpf);
/* The same, unless it has been done in this round. */
void bpf_blocks_refresh(struct bpf *bpf);
/* Reports the row's sums to each of the owners, and leaves it at 0. */
void bpf_blocks_take_row(const struct bpf *bpf, enum row_kind kind, uint32_t row, const struct vec *owners);

/* Whether a block that no CPU uses waits for all rows to be taken, */
bool bpf_blocks_have_retired(const struct bpf *bpf);
/* after which this lets it be used again. */
void bpf_blocks_reuse_retired(struct bpf *bpf);
/* For a reset: nothing that the present blocks count is reported any more. */
void bpf_blocks_discard(struct bpf *bpf);
void bpf_blocks_clear(struct bpf *bpf);
