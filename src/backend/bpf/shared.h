/* What the agent and the program that takes a snapshot share. */
#pragma once

#include <linux/types.h>

enum {
    SNAPSHOT_LIMIT = 4096 /* of counters on one CPU */
};

struct snapshot_place {
    __u32 fd;       /* also its place in the map of counters */
    __u16 is_share; /* of top-down: the read of its leader brings it up to date, and it gets no times */
    __u16 is_read;
    __u64 value;
    __u64 enabled;
    __u64 running;
};

struct snapshot {
    __u32 count;
    __u32 clock_fd; /* of a running clock on that CPU, where the kernel gives BPF no times */
    __u32 was_followed;
    struct snapshot_place places[SNAPSHOT_LIMIT];
};
