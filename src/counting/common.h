/*
 * What all holders of counters share.
 *
 * A change edits what is wanted and raises the version. Each holder's sync function then opens and closes
 * counters to match. It stops at the deadline, and whatever is left goes on between requests.
 */
#pragma once

#include "counting/roster.h"
#include "sys/host.h"
#include "sys/tasks.h"
#include "util/clock.h"

struct common {
    struct roster roster;
    struct host *host;
    const struct clock *clock;
    uint64_t version;       /* of what is wanted, and of the CPUs; never 0 */
    uint64_t round;         /* a counter that was read in this round is fresh enough */
    uint64_t wake_at;       /* when to sync again though nothing has changed */
    uint64_t read_deadline; /* past it, the request under way reads no more targets */

    /* For the sync under way. */
    uint64_t deadline;
    bool strict;    /* for a store: the first new failure ends it */
    bool exclusive; /* having to wait for the PMU is a failure too */
    struct pedigree pedigree;
};

/* How far one holder has got. Zeroed, it is behind. */
struct progress {
    uint64_t version;
    uint64_t retry_at;
    char *trouble; /* why it lacks counters, or NULL */
};

void common_wake_in(struct common *common, uint64_t delay);
/* Past the deadline it asks for another sync at once. */
bool common_has_time(struct common *common);

/* Whether the holder is behind, and there is time to catch up. */
bool progress_is_due(const struct progress *progress, struct common *common);
/* Takes the outcome of catching up. Returns the error if it ends the sync: old trouble must not block stores.
 */
int progress_note(struct progress *progress, struct common *common, int error, const struct reason *why);
const char *progress_trouble(const struct progress *progress);
