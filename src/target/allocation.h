/*
 * Whose job a cgroup is, and which CPUs it was given. Slurm makes the folders as root and writes neither
 * down, so they come from the job's processes and its cpuset.
 */
#pragma once

#include "sys/host.h"

enum certainty {
    USER_UNKNOWN,
    USER_MAY_BE_ROOT, /* only root's processes were seen, and the user's may still come */
    USER_KNOWN,
};

/* Zeroed, nothing is known. */
struct allocation {
    enum certainty certainty;
    uid_t uid;
    uint32_t cpu_count;
    char *cpus; /* by socket, as "0:0-3,8 1:16-19", for the holder to free; or NULL */
};

/* Takes what the job's folder shows now, and keeps what it no longer does. */
void allocation_read(struct allocation *allocation, const char *folder, const struct host *host);
