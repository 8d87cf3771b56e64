/*
 * A way to count. An engine keeps kernel counters open for the gauges of one meter, which is one site, and
 * gives each term of each gauge a sample as its source. It knows nothing of totals, other CPUs or PCP.
 */
#pragma once

#include <stdbool.h>

#include "engine/gauge.h"
#include "util/reason.h"
#include "util/vec.h"

struct engine;

struct meter {
    const struct engine *engine;
    struct site site;
    struct vec gauges;
    /* A sample that was read in this round is fresh enough. */
    uint64_t round;
    /* The counters have stopped for good, as when their CPU has been offline. Set by the engine. */
    bool lost;
    void *state; /* the engine's, NULL at first */
};

struct engine {
    const char *name;

    /* Whether `together` matters to arrange(). If not, many gauges are cheaper to add at once. */
    bool schedules_together;

    bool counts_cgroups;

    /* Optional: returns -EOPNOTSUPP if the engine can count nothing on this machine. */
    int (*check)(int cpu, struct reason *why);

    /*
     * Makes the counters match meter->gauges, binding new terms and closing what no term needs. The gauges
     * in `together` should be on the PMU at the same moments. A failure leaves every gauge bound as before,
     * and returns -EMFILE, -ENOSPC or -EOPNOTSUPP. With no gauges it frees the state and cannot fail.
     */
    int (*arrange)(struct meter *meter, const struct vec *together, struct reason *why);

    /* Brings a source up to date, unless it was read in this round. */
    void (*read)(struct meter *meter, struct reading *source);

    /* Optional: repairs what it sees is not running. Returns whether it wants another look soon. */
    bool (*tend)(struct meter *meter);
};

extern const struct engine perf_engine;
extern const struct engine eventset_engine;
