/* A counter on one CPU that writes a record into the kernel's ring buffer at every so many events. */
#pragma once

#include <sys/types.h>

#include "sys/perf_event.h"

struct ring;

struct overflow {
    uint64_t time; /* of the monotonic clock */
    uint64_t address;
    pid_t pid;
    int cpu;
};

struct ring_losses {
    uint64_t records;   /* that did not fit the buffer */
    uint64_t throttles; /* times that the kernel stopped the counter for interrupting too often */
};

int ring_open(struct ring **opened, const struct encoding *encoding, uint64_t period, int cpu);
void ring_close(struct ring *ring);

/* Readable when there is a record. */
int ring_fd(const struct ring *ring);
/* Returns false if there is none. Adds to the losses that it learns of on the way. */
bool ring_take(struct ring *ring, struct overflow *overflow, struct ring_losses *losses);

int ring_set_running(struct ring *ring, bool running);
struct reading ring_read(const struct ring *ring);
