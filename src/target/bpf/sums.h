/* Takes the counts out of rows, and turns them back into events. */
#pragma once

#include "target/bpf/blocks.h"

/* What some rows have counted in one block, each scaled by its own share of the time. Zeroed, it is empty. */
struct block_sum {
    bool is_used;
    double values[BLOCK_COUNTERS];
    /* The times of the rows that were measured, and of those that got too little of the PMU. */
    struct reading measured;
    struct reading unmeasured;
};

/* Leaves the row at 0. */
void sums_take_row(struct block_sum *sum, const struct bpf *bpf, const struct block *block,
                   enum row_kind kind, uint32_t row);
void sums_add(struct block_sum *sum, const struct block_sum *more);
void sums_report(const struct block_sum *sum, const struct bpf *bpf, const struct block *block,
                 struct target *target);

/* Reports what a row has in all blocks to each of the targets, and leaves it at 0. */
void sums_report_row(const struct bpf *bpf, enum row_kind kind, uint32_t row, const struct vec *targets);
/* The same for one block, which has such rows. */
void sums_report_block(const struct bpf *bpf, const struct block *block, enum row_kind kind, uint32_t row,
                       const struct vec *targets);
