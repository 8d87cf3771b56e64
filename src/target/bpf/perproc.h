/* Every process by itself, while `processes` is attached. */
#pragma once

#include "target/bpf/closing.h"

static inline bool perproc_is_on(const struct bpf *bpf)
{
    return bpf->programs->shared->epoch != 0;
}

/* If it is on already, this finds those that had no room. */
int perproc_start(struct bpf *bpf, struct reason *why);
/* Forgets them all. */
void perproc_stop(struct bpf *bpf);

/* Begins a batch with a copy of what has changed. Adds the rows of the processes that have ended. */
void perproc_find_changes(struct bpf *bpf, struct ending_rows *ending);
/*
 * Takes in one, once the batch's cgroups are known and the intervals of those that ended are closed. Returns
 * false at the end of the batch.
 */
bool perproc_take_change(struct bpf *bpf);
/* Reports what all have counted of the event, or of all for NULL. */
void perproc_read(struct bpf *bpf, const struct evsel *evsel);
