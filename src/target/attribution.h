/*
 * The table of operations of every way to attribute counts to targets. No function may be null, so the tables
 * name no members: one that is left out fails to compile.
 *
 * As a back end does, an attribution reports by how much the counts have grown. It keeps no totals, never
 * sleeps, and tries nothing again by itself. Work that grows with the machine asks backend_has_time() between
 * its steps, and goes on at the next call.
 */
#pragma once

#include "backend/backend.h"
#include "target/target.h"

/* Descriptors that the events take, on all CPUs. */
struct cost {
    size_t of_machine;
    size_t of_cgroup; /* with counters of its own */
};

/* What an attribution takes, apart from the counters of each target. */
struct overhead {
    size_t descriptors;
    size_t copies; /* of the machine's counters that can be on one PMU beside them */
};

struct attribution {
    const struct attribution_ops *ops;
    struct targets *targets;
    int wake_fd;        /* readable when follow() has work, or -1 */
    bool has_processes; /* some are attached, or are about to be */
    bool has_cgroups;   /* the same for patterns */
};

struct attribution_ops {
    /* Attach */

    /* Gets ready for targets of that kind. It also starts all processes, or the threads of the watches that
     * are due. */
    int (*prepare)(struct attribution *attribution, enum target_kind kind, struct reason *why);
    /* For the processes of one list, also those that are live already. It changes no count. */
    int (*attach)(struct attribution *attribution, const struct vec *processes, struct reason *why);
    /* From now on it counts. For a live process this is a new start, if it had given up. */
    void (*begin)(struct target *target);
    /* Reports all that has been counted until now, which is then not that of a cgroup that begins. */
    void (*flush)(struct attribution *attribution);
    /* For a reset: drops all that the open counters still report. */
    void (*discard)(struct attribution *attribution);

    /* End */

    /* Takes in the last that is known of a target that is about to end, or whose attach has failed. */
    void (*finish)(struct target *target);
    /* Has its counters closed. */
    void (*end)(struct target *target);
    /* Frees the state of one that is not live. Returns false, and frees nothing, until it is closed. */
    bool (*release)(struct target *target);
    /* Frees all that no target needs any more. */
    void (*trim)(struct attribution *attribution);
    /* Frees itself, once it has been trimmed with nothing attached. */
    void (*destroy)(struct attribution *attribution);

    /* Read */

    /* Whether each CPU or thread counts the event for a live target; -EINPROGRESS while they open. */
    int (*check)(const struct target *target, const struct evsel *evsel, struct reason *why);
    /* Reports what the event has counted for it, once in a generation. It opens nothing. */
    int (*read)(struct target *target, const struct evsel *evsel, struct reason *why);
    /*
     * Whether it can tell at once that read() would succeed for each event that counts. It has then reported
     * those that take turns.
     */
    bool (*reads_all)(struct target *target);
    /* What keeps a live target from counting, or NULL. */
    const char *(*trouble)(const struct target *target);
    /* What to tell of a target whose counters get no time on the PMU, or NULL to say as for the machine. */
    const char *(*explain_waiting)(const struct target *target);
    /* Whose the counts of a process or thread are, as far as target->owner may not say yet. */
    owner_id (*owner)(const struct target *target);

    /* What changed */

    /* Takes in what the kernel tells of cgroups and processes. Returns whether more is left. */
    bool (*follow)(struct attribution *attribution);
    /* Looks up what the kernel does not tell, such as how many threads a process has. */
    int (*survey)(struct attribution *attribution, struct reason *why);
    /* Decides which counters it wants. The version grows with each change of the evlist or the CPUs. */
    void (*plan)(struct attribution *attribution, uint64_t version);
    /* Appends its struct sets, the most urgent first, for stat/reconcile.c to update. */
    void (*list_sets)(struct attribution *attribution, struct vec *all);
    /* After an update that has left none of the machine's sets pending. Returns whether more is left. */
    bool (*settle)(struct attribution *attribution);
    /* Halves its groups that have had no turn for that long. Returns whether to ask again. */
    bool (*split_stalled)(struct attribution *attribution, uint64_t patience);

    /* Cost */

    /* The counters that a target takes with that evlist. NULL stands for any cgroup. */
    size_t (*cost)(const struct target *target, const struct evlist *evlist, struct cost cost);
    struct overhead (*overhead)(const struct attribution *attribution);
};
