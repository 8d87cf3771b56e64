/* What processes and threads have in common: the programs give each a row, and it becomes a target. */
#pragma once

#include "target/bpf/closing.h"

struct task_change {
    enum row_kind kind;
    uint32_t row;
    struct task_info info;
};

uint32_t task_rows_count_used(const struct bpf *bpf, enum row_kind kind);
/* Counts those that have found no row since the last call as missed. Returns whether there are any. */
bool task_rows_take_misses(struct bpf *bpf, enum row_kind kind);

/* Begins a batch with a copy of what has changed. Adds the rows of those that have ended. */
void task_rows_find_changes(struct bpf *bpf, enum row_kind kind, struct ending_rows *ending);
/* NULL at the end of the batch. */
const struct task_change *task_rows_next_change(struct bpf *bpf, enum row_kind kind);
/* The target of its row, which is made if need be. The watch is a thread's, and else NULL. */
struct target *task_rows_take_change(struct bpf *bpf, const struct task_change *change, struct watch *watch);
/* Once no interval has the row. */
void task_rows_end(struct bpf *bpf, enum row_kind kind, uint32_t row);
/* Drops the batch, and which target each row has. */
void task_rows_clear(struct bpf *bpf, enum row_kind kind);

/* Reports what all have counted of the event, or of all for NULL. */
void task_rows_read(struct bpf *bpf, enum row_kind kind, const struct evsel *evsel);
