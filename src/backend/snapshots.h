/*
 * A read of a group interrupts its CPU. A snapshot is one call of BPF there, which reads all the machine's
 * groups. What a snapshot lacks, and everything where there is no BPF, is read in the usual way.
 */
#pragma once

#include "backend/backend.h"

/* One of the machine's counters. Zeroed, it is in no snapshot. */
struct watched {
    int fd;
    bool is_watched;
    bool leads;
    bool is_share; /* of top-down; its owner sets it, and watches its leader first */
    bool is_lent;
    bool was_lent;       /* so the kernel may keep it for a while after it is closed */
    uint64_t generation; /* of the reading */
    struct reading reading;
};

struct snapshots *snapshots_new(bool may_use_bpf);
void snapshots_free(struct snapshots *snapshots);
/* What must be left free for them. */
size_t snapshots_descriptors(const struct backend_env *env);

/* It must stay at its address until it is forgotten, which comes before it is closed. */
void snapshots_watch(const struct backend_env *env, int cpu, struct watched *watched, int fd, bool leads);
void snapshots_forget(const struct backend_env *env, int cpu, struct watched *watched);
/* A BPF program for raw tracepoints that each snapshot ends with, and gives the argument 0; or -1. */
void snapshots_set_follower(const struct backend_env *env, int fd);
/* After any of those: loads the program and lends it the counters. Returns whether more is left. */
bool snapshots_settle(const struct backend_env *env);

/* Once in a generation. A counter that it has read then has that generation. Returns whether it was followed.
 */
bool snapshots_take(const struct backend_env *env, int cpu);
