/* Has the CPUs' counts so far added to their rows. */
#pragma once

#include "target/bpf/bpf.h"

/* Rows that are about to be freed. Zeroed, it is empty. */
struct ending_rows {
    bool has_any;
    uint64_t bits[ROW_KINDS][PROCESS_ROWS / 64];
};

void closing_add_row(struct ending_rows *ending, enum row_kind kind, uint32_t row);

/* On each CPU, which then also looks up its running task's rows again. */
void closing_close_all(struct bpf *bpf);
/* The same, unless it has been done in this generation. It goes with the snapshot of each CPU. */
void closing_refresh(struct bpf *bpf);
/* For those rows, and for processes that have moved. It interrupts only a CPU that is running one of them. */
void closing_close_some(struct bpf *bpf, const struct ending_rows *ending);
/* For a CPU that is offline. */
void closing_empty_ways(const struct bpf *bpf, int cpu);
