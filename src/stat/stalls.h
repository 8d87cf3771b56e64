/* The kernel accepts a group that fits an empty PMU. Beside other counters it may never run. */
#pragma once

#include "stat/collector.h"

/* For how long a group may wait for a turn. */
uint64_t stalls_patience(const struct collector *collector);

struct stalls {
    bool of_machine;         /* one of its groups was halved */
    uint64_t check_again_at; /* or NEVER */
};

/* Halves each group that has waited longer, and has the attributions do so with theirs. */
struct stalls stalls_split(struct collector *collector);
