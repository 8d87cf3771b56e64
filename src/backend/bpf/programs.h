/* The BPF program that takes a snapshot, as the agent sees it. Errors are negative errnos. */
#pragma once

#include "backend/bpf/shared.h"
#include "util/util.h"

struct snapshot_program {
    struct snapshot *snapshot;
    int fd_limit;     /* it takes only lower descriptors */
    bool needs_clock; /* in snapshot->clock_fd */
};

/* NULL if this kernel, user or build cannot load it. */
struct snapshot_program *snapshot_program_load(int fd_limit);
void snapshot_program_unload(struct snapshot_program *program);

/* Gives it a counter, or takes that back. The kernel lets go of it a little later. */
int snapshot_program_lend(const struct snapshot_program *program, int fd, bool lends);
/* A program for raw tracepoints that runs after it, with the argument 0; or -1. */
void snapshot_program_set_follower(const struct snapshot_program *program, int fd);
int snapshot_program_run(const struct snapshot_program *program, int cpu);
