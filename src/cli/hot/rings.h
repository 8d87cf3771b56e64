/* The buffers that the kernel writes the samplers' records into: one for each counter and CPU. */
#pragma once

#include <linux/perf_event.h>

#include "util/util.h"

struct ring {
    int fd;        /* of the sampler that has it, or -1 */
    double weight; /* of its counter */
    struct perf_event_mmap_page *page;
    size_t mapped;
    bool may_have_lost; /* it was full, and the kernel has not told of a loss since */
};

/* Sends the sampler's records there. The first one maps it, with fewer bytes if the user may not lock so
 * many. */
int ring_join(struct ring *ring, int fd, size_t bytes);
void ring_unmap(const struct ring *ring);

/* Takes the records of all rings until now, in the order of their times. */
void rings_drain(const struct vec *rings,
                 void (*take)(void *context, const struct perf_event_header *record, double weight),
                 void *context);
