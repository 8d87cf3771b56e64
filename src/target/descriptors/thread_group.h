/* The same few counters on each thread of a process. Its new threads and children inherit them. */
#pragma once

#include "backend/backend.h"
#include "target/descriptors/process_tree.h"

struct thread_counter {
    int fd; /* or -1, if the thread had exited */
    struct reading last;
};

/* It cannot change once it is open: what has inherited it would not get a new member. */
struct thread_group {
    struct vec members;
    struct vec encodings; /* the leader first */
    bool is_grouped;      /* or else each counter is by itself */
    enum {
        THREADS_CLOSED,
        THREADS_LISTING,
        THREADS_OPENING,
        THREADS_COUNTING,
        THREADS_CLOSING,
    } stage;
    struct thread_ids unlisted; /* the processes whose threads are still to be listed */
    struct thread_ids threads;  /* while it is opening */
    uint64_t changes;           /* of the process, when those were listed */
    uint64_t setuid_execs;
    struct thread_counter *counters; /* one for each encoding, thread by thread */
    size_t count;
    uint64_t stalled; /* the time for which its threads have run since it did, as of the last read */

    /* For perf_thread.c. */
    size_t spare;
    uint64_t generation;
    int attempts;
    bool was_interrupted;
    bool has_given_up;
};

struct thread_group *thread_group_new(const struct vec *members, bool is_grouped);
/* Once it is closed. */
void thread_group_free(struct thread_group *group);

/*
 * Opens it, or goes on with that after -EINPROGRESS. Returns -EAGAIN if threads have come or gone meanwhile.
 * After that or another error it must be closed.
 */
int thread_group_open(struct thread_group *group, const struct counter_set *set, struct reason *why);
/* Returns -EINPROGRESS, or 0 when it is closed. */
int thread_group_close(struct thread_group *group, const struct counter_set *set);
/* Reports the growth to those of its members. Only if it `may_stop` can it return -EINPROGRESS. */
int thread_group_read(struct thread_group *group, const struct counter_set *set, const struct vec *members,
                      bool may_stop);
