/* One record for every so many of an event, on any CPU. It has counters of its own, so totals do not change.
 */
#pragma once

#include "counting/common.h"
#include "sys/ring.h"

enum {
    /* The latest records that a threshold holds for its clients. */
    THRESHOLD_BACKLOG = 16384
};

struct overflow_record {
    struct overflow overflow;
    char command[COMMAND_SIZE]; /* empty if the process was gone too soon */
};

struct threshold {
    const struct event *event;
    uint64_t period; /* 0 while it is being removed */
    uint64_t serial; /* no other threshold has had it */

    uint64_t taken; /* record number N is at N % THRESHOLD_BACKLOG */
    struct overflow_record *records;
    struct ring_losses losses;

    struct common *common;
    int epoll_fd;
    struct progress progress;
    struct vec posts; /* by CPU number */
    uint64_t second_ends_at;
    uint64_t in_this_second;
    bool throttled;
};

/* Returns -EOPNOTSUPP or -EINVAL unless the event can have a threshold of that period. */
int threshold_check(const struct event *event, uint64_t period, struct reason *why);

/* Its rings join the epoll set. */
struct threshold *threshold_new(struct common *common, int epoll_fd, const struct event *event,
                                uint64_t serial);
void threshold_free(struct threshold *threshold);

int threshold_sync(struct threshold *threshold, struct reason *why);
/* Closes the rings, for the next sync to open anew. */
void threshold_close(struct threshold *threshold);
/* Returns whether there was anything to take. */
bool threshold_drain(struct threshold *threshold);
/* "recording", "paused", or what keeps records from being made. */
void threshold_describe(const struct threshold *threshold, struct reason *words);
