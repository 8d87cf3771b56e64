/* The maps of the BPF programs, and how they hand out rows. */
#pragma once

#include "target/bpf/kernel.h"
#include "target/bpf/shared.h"

struct shared shared;

/* The machine's counters, by CPU, block and place in the block. The agent sets its size. */
struct {
    __uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
    __type(key, __u32);
    __type(value, __u32);
} counters SEC(".maps");

/* By CPU. The agent sets its size. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __type(key, __u32);
    __type(value, struct cpu_state);
} cpu_states SEC(".maps");

/* What a CPU has of each of its blocks. */
struct open_block {
    struct block_layout layout;
    struct block_counts last;
};

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, BLOCK_LIMIT);
    __type(key, __u32);
    __type(value, struct open_block);
} open_blocks SEC(".maps");

/* For each block that is in use, the agent adds an array with all rows and ways. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
    __uint(max_entries, BLOCK_LIMIT);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(__u32));
} target_blocks SEC(".maps"), process_blocks SEC(".maps"), thread_blocks SEC(".maps");

#define FREE_ROWS(rows)                                                                                      \
    struct {                                                                                                 \
        __uint(type, BPF_MAP_TYPE_STACK);                                                                    \
        __uint(max_entries, rows);                                                                           \
        __type(value, __u32);                                                                                \
    }
FREE_ROWS(HOST_ROWS) free_host_rows SEC(".maps");
FREE_ROWS(TARGET_ROWS - HOST_ROWS) free_delegated_rows SEC(".maps");
FREE_ROWS(PROCESS_ROWS) free_process_rows SEC(".maps");
FREE_ROWS(THREAD_ROWS) free_thread_rows SEC(".maps");

/* By a cgroup's id, or LINEAGE_KEY(). */
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, TARGET_ROWS);
    __type(key, __u64);
    __type(value, __u32);
} target_rows SEC(".maps");

struct followed {
    __u64 row; /* with the epoch in which it is valid in the upper half */
    __u64 start_time;
    struct membership membership;
    __u32 watch; /* or 0 */
};

/* By the address of the signal_struct: all threads have it, and it outlasts the PID. */
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, FOLLOWED_LIMIT);
    __type(key, __u64);
    __type(value, struct followed);
} followed SEC(".maps");

/* By the address of the task_struct. */
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, THREAD_ROWS);
    __type(key, __u64);
    __type(value, __u32);
} thread_rows SEC(".maps");

#define TASKS_BY_ROW(rows)                                                                                   \
    struct {                                                                                                 \
        __uint(type, BPF_MAP_TYPE_ARRAY);                                                                    \
        __uint(map_flags, BPF_F_MMAPABLE);                                                                   \
        __uint(max_entries, rows);                                                                           \
        __type(key, __u32);                                                                                  \
        __type(value, struct task_info);                                                                     \
    }
TASKS_BY_ROW(PROCESS_ROWS) processes SEC(".maps");
TASKS_BY_ROW(THREAD_ROWS) threads SEC(".maps");

/* By PID, for list_processes() to apply. */
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __uint(max_entries, FOLLOWED_LIMIT);
    __type(key, __u32);
    __type(value, struct membership);
} new_memberships SEC(".maps");

/* The same. */
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __uint(max_entries, WATCH_CHANGE_LIMIT);
    __type(key, __u32);
    __type(value, struct watch_change);
} watch_changes SEC(".maps");

enum {
    RING_BYTES = 1 << 21,
    /* The removal of every cgroup that has a row must still fit, and a record from each other CPU. */
    BACKLOG_LIMIT = RING_BYTES - TARGET_ROWS * (BPF_RINGBUF_HDR_SZ + sizeof(struct record)) - (1 << 17),
    /* The records that any user can cause leave the rest to the host's new cgroups. */
    USERS_BACKLOG_LIMIT = BACKLOG_LIMIT / 2,
    /* The agent reads the ring at each request, so only a long backlog has to wake it. */
    BACKLOG_TO_WAKE = 1 << 15,
};

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, RING_BYTES);
} records SEC(".maps");

/* Unlike an addition whose result is unused, this is a memory barrier on every CPU. */
static __always_inline void publish(__u32 *version)
{
    const __u32 before = __sync_fetch_and_add(version, 1);

    asm volatile("" : : "r"(before));
}

static __always_inline __u32 take_row(void *free_rows, enum row_stock stock, __u32 limit)
{
    __u32 row;

    if (bpf_map_pop_elem(free_rows, &row) == 0)
        return row;

    const __u64 unused = __sync_fetch_and_add(&shared.first_unused_row[stock], 1);
    return unused < limit ? (__u32)unused : NO_ROW;
}

static __always_inline struct cpu_state *state_of(__u32 cpu)
{
    return bpf_map_lookup_elem(&cpu_states, &cpu);
}

static __always_inline __u32 row_of_key(__u64 key)
{
    const __u32 *row = bpf_map_lookup_elem(&target_rows, &key);

    return row ? *row : NO_ROW;
}

static __always_inline struct followed *find_followed(const struct task_struct *task)
{
    const __u64 key = (__u64)task->signal;

    return bpf_map_lookup_elem(&followed, &key);
}

static __always_inline __u32 row_of_process(const struct followed *process)
{
    const __u64 row = process->row;

    return row >> 32 == shared.epoch ? (__u32)row : NO_ROW;
}

static __always_inline __u32 row_of_thread(const struct task_struct *task)
{
    const __u64 key = (__u64)task;
    const __u32 *row = bpf_map_lookup_elem(&thread_rows, &key);

    return row ? *row : NO_ROW;
}

static __always_inline long send_record(struct record *record, __u64 name_bytes, int is_urgent)
{
    const __u64 backlog = bpf_ringbuf_query(&records, BPF_RB_AVAIL_DATA);
    const int is_hosts = record->type == RECORD_CGROUP_MADE && record->row < HOST_ROWS;

    if (backlog > (is_hosts ? BACKLOG_LIMIT : USERS_BACKLOG_LIMIT) && record->type != RECORD_CGROUP_REMOVED)
        return -1;
    /* Linux 6.1 knows the bound only of the very register that was compared. */
    asm volatile("" : "+r"(name_bytes));
    if (name_bytes > PART_BYTES)
        return -1;
    return bpf_ringbuf_output(&records, record, sizeof(*record) + name_bytes,
                              is_urgent || backlog > BACKLOG_TO_WAKE ? BPF_RB_FORCE_WAKEUP
                                                                     : BPF_RB_NO_WAKEUP);
}
