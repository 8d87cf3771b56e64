/* Every process by itself, while `processes` is attached. */
#pragma once

#include "target/bpf/task_rows.h"

static inline bool perproc_is_on(const struct bpf *bpf)
{
    return bpf->programs->shared->epoch != 0;
}

/* If it is on already, this finds those that had no room. */
int perproc_start(struct bpf *bpf, struct reason *why);
/* Forgets them all. */
void perproc_stop(struct bpf *bpf);

/* As task_rows_find_changes(). */
void perproc_find_changes(struct bpf *bpf, struct ending_rows *ending);
/*
 * Takes in one, once the batch's cgroups are known and the intervals of those that ended are closed. Returns
 * false at the end of the batch.
 */
bool perproc_take_change(struct bpf *bpf);
