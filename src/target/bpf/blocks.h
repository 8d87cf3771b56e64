/* Hands the machine's counters to the programs, a block at a time. */
#pragma once

#include "target/bpf/bpf.h"

/* As the `take` of a group_reader. */
int bpf_blocks_take_groups(struct bpf *bpf, int cpu, const struct vec *groups, struct reason *why);
/* Whether each CPU that has the event adds it to rows of that kind. */
int bpf_blocks_check(struct bpf *bpf, enum row_kind kind, const struct evsel *evsel, struct reason *why);
/* False if the machine's sets need an update, for some kind of row to get their counts. */
bool bpf_blocks_serve_all(const struct bpf *bpf);

/* Appends the blocks that have the event, or any for NULL, and counts their rows of that kind as read. */
void bpf_blocks_list_unread(struct bpf *bpf, enum row_kind kind, const struct evsel *evsel,
                            struct vec *unread);

/* Whether a block that no CPU uses waits for all rows to be taken, */
bool bpf_blocks_have_retired(const struct bpf *bpf);
/* after which this lets it be used again. */
void bpf_blocks_reuse_retired(struct bpf *bpf);
/* For a reset: nothing that the present blocks count is reported any more. */
void bpf_blocks_discard(struct bpf *bpf);
void bpf_blocks_clear(struct bpf *bpf);
