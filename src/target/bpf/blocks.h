/* Hands the machine's counters to the programs, a block at a time. */
#pragma once

#include "target/bpf/bpf.h"

/* CPUs whose counters count the same members share a block. */
struct block {
    struct block_layout layout;
    struct block_counts *rows[ROW_KINDS]; /* or NULL */
    bool is_taken;                        /* it has members, also while it is retired */
    bool discards;
    size_t cpus;
    uint64_t read_in[ROW_KINDS]; /* the generation, for all cgroups and all processes */
    uint64_t group_id;
    struct encoding leader;
    struct vec members[BLOCK_COUNTERS];
};

/* As the `take` of a group_reader. */
int bpf_blocks_take_groups(struct bpf *bpf, int cpu, const struct vec *groups, struct reason *why);
/* Whether each CPU that has the event adds it to rows of that kind. */
int bpf_blocks_check(struct bpf *bpf, enum row_kind kind, const struct evsel *evsel, struct reason *why);
/* False if the machine's sets need an update, for some kind of row to get their counts. */
bool bpf_blocks_serve_all(const struct bpf *bpf);

/* Has each CPU add what its running task has counted so far, and look up that task's rows again. */
void bpf_blocks_close_intervals(struct bpf *bpf);
/* The same, unless it has been done in this generation. */
void bpf_blocks_refresh(struct bpf *bpf);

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
