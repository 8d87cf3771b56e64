/* The ring buffer that the kernel writes a counter's records into. */
#pragma once

#include "sys/perf_event.h"

struct ring {
    int fd;
    int epoll_fd;
    size_t mapped;
    struct perf_event_mmap_page *page;
};

/* Takes over the counter, or returns the error that is in its place. The ring joins the epoll set. */
int ring_open(struct ring *ring, int fd, size_t bytes, int epoll_fd);
void ring_close(const struct ring *ring);

/* Copies the start of the oldest record. Returns false if there is none. */
bool ring_peek(const struct ring *ring, struct perf_event_header *record, size_t size);
void ring_pop(const struct ring *ring, const struct perf_event_header *record);
/* Whether a record of that size would be lost. The kernel tells of a loss only when there is room again. */
bool ring_is_full(const struct ring *ring, size_t size);
