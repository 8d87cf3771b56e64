#pragma once

#include "sys/host.h"
#include "util/reason.h"
#include "util/vec.h"

struct load {
    struct vec events;
    size_t copies;      /* of them at once: the machine's, a cgroup's, a process's */
    struct vec sampled; /* events with a threshold, which takes a counter of its own */
};

/* Returns -ENOSPC unless an otherwise empty PMU can count it all at once. Disturbs no counter. */
int fit_check(const struct host *host, const struct load *load, struct reason *why);
