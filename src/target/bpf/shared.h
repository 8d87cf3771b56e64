/*
 * What the agent and its BPF programs share.
 *
 * Each cgroup, process, lineage and watched thread has a row, and each row has a struct block_counts for
 * every block. A block is up to six counters of one group. The programs add to the rows, and the agent takes
 * the sums out.
 *
 * Many CPUs may run the same cgroup or process. So each CPU first adds to ways, which are rows of its own for
 * the few that it has run last. A way goes to its row when the CPU needs it for another, or the agent asks.
 */
#pragma once

#include <linux/types.h>

#include "sys/owner.h"

enum {
    BLOCK_COUNTERS = 6,
    /* The counters, and a clock that runs only while their group is on the PMU. */
    BLOCK_DESCRIPTORS = BLOCK_COUNTERS + 1,
    BLOCK_LIMIT = 512,
    SHARED_CPU_LIMIT = 8192,

    NO_ROW = 0,
    ROOT_ROW = 1,
    HOST_ROWS = 16384,
    /* After those come the rows of the cgroups that users make, so that they can take none of the host's. */
    TARGET_ROWS = HOST_ROWS + 8192,
    PROCESS_ROWS = 32768,
    THREAD_ROWS = 16384,
    /* Of each kind. Those of all CPUs come after the rows. */
    WAYS = 8,
    /* Of processes that have a row or a lineage. */
    FOLLOWED_LIMIT = 65536,
    /* Watches that begin and that end in one listing. */
    WATCH_CHANGE_LIMIT = 1024,

    COMMAND_BYTES = 16,
    /* The kernel lets the name of one cgroup be as long as a path. */
    PART_BYTES = 4096,
};

enum row_kind {
    ROW_OF_TARGET, /* a cgroup or a lineage */
    ROW_OF_PROCESS,
    ROW_OF_THREAD,
    ROW_KINDS,
};

#define ROWS_OF_KIND(kind)                                                                                   \
    ((kind) == ROW_OF_TARGET ? TARGET_ROWS : (kind) == ROW_OF_PROCESS ? PROCESS_ROWS : THREAD_ROWS)
#define ROW_OF_WAY(kind, cpu, way) ((__u32)ROWS_OF_KIND(kind) + (__u32)(cpu)*WAYS + (__u32)(way))

/* Where a free row comes from. */
enum row_stock {
    STOCK_HOST,
    STOCK_DELEGATED,
    STOCK_PROCESS,
    STOCK_THREAD,
    STOCK_COUNT,
};

#define STOCK_OF_TARGET_ROW(row) ((row) < HOST_ROWS ? STOCK_HOST : STOCK_DELEGATED)
#define STOCK_OF_TASKS(kind) ((kind) == ROW_OF_PROCESS ? STOCK_PROCESS : STOCK_THREAD)

/* Lineages and cgroups share one map of rows. No cgroup's id has this bit. */
#define LINEAGE_KEY(lineage) (1ULL << 63 | (lineage))

struct block_counts {
    __u64 enabled;
    /*
     * The part of that time that the group was off the PMU. Unlike the running time it stays 0 without
     * multiplexing, so a row that is taken out halfway through an addition is still not scaled.
     */
    __u64 waiting;
    __u64 values[BLOCK_COUNTERS];
};

struct block_layout {
    __u32 block;
    __u8 counters;
    __u8 takes_turns;
    __u8 continues; /* the group of the block before, whose times it has too */
    __u8 followers; /* a bit for each counter that the read of an earlier one brings up to date */
};

struct rows {
    __u32 cgroup;
    __u32 lineage;
    __u32 process;
    __u32 thread;
};

/* On each CPU an interval lasts while the same rows run. Two CPUs never share a pair of cache lines. */
struct cpu_state {
    __u32 lock;      /* of the ways: the CPU has it at a switch, and the agent while it empties them */
    __u32 has_moved; /* the running process, to another cgroup */
    __u64 task;      /* the last that was seen to run */
    __u64 process;   /* its signal_struct */
    __u64 cgroup_id;
    struct rows rows;
    __u32 uses;
    struct way {
        __u32 row; /* or NO_ROW */
        __u32 last_use;
    } ways[ROW_KINDS][WAYS];
} __attribute__((aligned(128)));

/* The process or thread that has a row. */
struct task_info {
    __u32 version;   /* 0 while the row is free; it grows after each change */
    __u32 pid;       /* in the agent's namespace */
    __u64 has_ended; /* its last version, once it has run for the last time; a process is reaped too */
    __u64 serial;    /* which of two with one PID is the later */
    union {
        __u64 cgroup; /* of a process */
        __u64 watch;  /* of a thread */
    };
    char command[COMMAND_BYTES];
    owner_id owner;
};

struct shared {
    /* The agent writes these. */
    __u32 follows_cgroups;
    __u32 has_listed_cgroups; /* before that, it has yet to find some of those that lack a row */
    __u32 charges_cgroups;
    __u32 has_lineages;
    __u32 has_watches; /* or threads that still have rows */
    __u32 epoch;       /* it differs each time that all processes are attached, and is 0 while they are not */
    __u32 blocks_on[SHARED_CPU_LIMIT];
    __u32 next_count;
    struct block_layout next[BLOCK_LIMIT];

    /* The programs write these. */
    __u64 first_unused_row[STOCK_COUNT];
    __u64 task_changes[ROW_KINDS];
    __u64 tasks_missed[ROW_KINDS];
    __u64 cgroups_missed[STOCK_PROCESS]; /* by stock */
    __u64 lineages_lost;
    __u64 moves;                        /* of processes that ran on other CPUs */
    owner_id lineage_owners[HOST_ROWS]; /* by row; the agent clears one when it gives the row to a lineage */
};

enum command {
    COMMAND_CLOSE_INTERVAL, /* on each CPU; it empties the ways too, and is 0 as it follows each snapshot */
    COMMAND_START,          /* by the agent, so that its PID namespace is known */
    COMMAND_TAKE_BLOCKS,    /* closes it too, and then goes on with `next` */
};

enum record_type {
    RECORD_CGROUP_MADE,
    RECORD_CGROUP_REMOVED,
    RECORD_PROCESS_RENAMED,
    RECORD_WAKE, /* for a move, many new tasks, or the end of a watch */
};

/* The name of a new cgroup's folder, or a process's new command, follows it. */
struct record {
    __u32 type;
    __u32 row;
    __u64 id; /* of the cgroup, or the PID */
    __u64 parent;
    __u64 time; /* at which a cgroup was made or removed; the agent may hear of it much later */
};

/* A lineage is the processes that count for the same attached ones. A child starts in its parent's. */
struct membership {
    __u32 lineage; /* or 0 */
    __u32 is_attached;
};

struct watch_change {
    __u32 watch;
    __u32 begins;
};

struct listed_process {
    __u32 pid;
    __u32 parent;
    __u32 lacks_row;
    struct membership membership;
};
