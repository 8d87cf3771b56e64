/*
 * What the files of this folder share. The programs read the machine's counters at each switch, and add to a
 * row for each cgroup, lineage, process and watched thread. The agent takes the sums out of the rows, and
 * reports them to the targets.
 */
#pragma once

#include "target/bpf/programs.h"
#include "target/targets.h"

/* CPUs whose counters count the same members share a block. */
struct block {
    struct block_layout layout;
    struct block_counts *rows[ROW_KINDS]; /* or NULL */
    bool is_taken;                        /* it has members, also while it is retired */
    bool discards;
    uint8_t led; /* a bit for each counter that is slots, or a top-down share of them */
    size_t cpus;
    uint64_t read_in[ROW_KINDS]; /* the generation, for all cgroups and all processes */
    uint64_t group_id;
    struct encoding leader;
    struct vec members[BLOCK_COUNTERS];
};

/* What the programs have of one CPU. */
struct cpu_blocks {
    struct vec blocks;
    struct table evsels; /* by slot */
    unsigned int kinds;  /* of the rows that its blocks had when it got them */
    char *trouble;       /* why an event may be missing, or NULL */
};

/* The rows of processes, or of threads. */
struct task_rows {
    struct table targets; /* by row */
    struct vec changes;   /* of the batch */
    size_t next_change;
    uint64_t changes_seen;
    uint64_t misses_seen;
};

/* From `programs` on, it is zeroed while the programs are not loaded. */
struct bpf {
    struct attribution attribution; /* first, so that it leads here */
    struct group_reader reader;
    struct targets *targets;
    struct backend_env *env;
    struct programs *programs;

    /* attribution.c */
    size_t live_processes;
    struct vec records; /* the batch that is being taken in */
    size_t next_record;
    uint64_t lineages_lost;             /* as far as that has been taken in */
    struct table read_in;               /* by slot: the last generations in which the event was read */
    uint64_t all_read_in[TARGET_KINDS]; /* by kind of target: the same for all events */

    /* blocks.c */
    unsigned int kinds; /* a bit for each kind of row that is in use */
    struct vec blocks;
    struct table by_cpu; /* of struct cpu_blocks */
    struct table
        counted_in; /* by slot: for each kind of row, the generation in which all CPUs had the event */

    /* closing.c */
    uint64_t moves_seen;
    uint64_t closed_in; /* the generation */
    int close_error;    /* of that generation */

    /* cgroups.c */
    struct table cgroups; /* by row */
    void *cgroups_by_id;
    struct vec removed_cgroups[2]; /* in the last two batches of records */
    struct vec unannounced;        /* records that the programs came too late to send */
    uint64_t cgroups_missed[STOCK_PROCESS];
    uint64_t charging_since; /* from when every new cgroup's row has all its counts, or 0 */
    struct rollup *rollup;   /* NULL after a change of the cgroups or their targets */

    /* lineages.c */
    struct vec lineages;
    uint32_t last_lineage;
    uint64_t lineages_read_in;

    /* task_rows.c */
    struct task_rows tasks[ROW_KINDS];

    /* perproc.c */
    bool lacks_cgroups; /* of processes, as the walk had not come to them */
    uint32_t last_epoch;
};

/* The state of a target. A cgroup needs none. */
struct bpf_target {
    /* Of an attached process. */
    bool is_counted; /* between begin() and end() */
    bool is_lost;    /* a descendant has found no room */

    /* Of one of papi.perproc or papi.perthread. */
    uint32_t row;     /* while it is live, or NO_ROW */
    uint32_t version; /* of the task_info that it has seen */
    uint64_t serial;
    uint64_t cgroup_id;
};
