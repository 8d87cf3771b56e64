/* Each thread of the processes that have a watch. */
#pragma once

#include "target/bpf/task_rows.h"

/* Begins the watches that are wanted, and ends those that nobody asks for. */
int perthread_apply(struct bpf *bpf, struct reason *why);
bool perthread_is_on(const struct bpf *bpf);

/* These two are as for papi.perproc. */
void perthread_find_changes(struct bpf *bpf, struct ending_rows *ending);
bool perthread_take_change(struct bpf *bpf);
/* Once all that has happened is taken in: a watch that has no thread left has ended. */
void perthread_settle(struct bpf *bpf);
/* Before the programs are unloaded. */
void perthread_stop(struct bpf *bpf);
