/* The totals of each thread of stat's process. The agent forgets a thread that has ended, and this does not.
 */
#pragma once

#include "cli/query.h"
#include "cli/tally.h"

/* Zeroed but for its first two members, it has had no sample. */
struct stat_threads {
    const struct query *query;
    pid_t pid;
    double from; /* the time of the first sample, or 0 */
    struct vec rows;
    void *by_id; /* the latest that has had each id */
    struct ranking ranking;
};

void stat_threads_take(struct stat_threads *threads, const pmResult *result);
/* Makes the ranking. It adds a note to the whole if the threads do not add up to that. */
void stat_threads_finish(struct stat_threads *threads, struct report *whole);
void stat_threads_clear(struct stat_threads *threads);
