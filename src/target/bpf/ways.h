/* A CPU's ways, for the programs. Only the holder of the CPU's lock touches them. */
#pragma once

#include "target/bpf/maps.h"

static __always_inline struct block_counts *counts_in(enum row_kind kind, __u32 block, __u32 row)
{
    void *rows = kind == ROW_OF_TARGET    ? bpf_map_lookup_elem(&target_blocks, &block)
                 : kind == ROW_OF_PROCESS ? bpf_map_lookup_elem(&process_blocks, &block)
                                          : bpf_map_lookup_elem(&thread_blocks, &block);

    return rows ? bpf_map_lookup_elem(rows, &row) : NULL;
}

/* To a row. Being global, it is verified once and not for each path that leads here. */
__noinline int add_to_shared(struct block_counts *sum, const struct block_counts *growth)
{
    if (!sum || !growth)
        return 0;
        /* Most software events stand still in most intervals, and an atomic addition is the dearest step. */
#pragma unroll
    for (unsigned int i = 0; i < sizeof(*sum) / sizeof(__u64); i++)
        if (((const __u64 *)growth)[i] != 0)
            __sync_fetch_and_add((__u64 *)sum + i, ((const __u64 *)growth)[i]);
    return 0;
}

/* To a row or a way. */
static __always_inline void add_counts(enum row_kind kind, __u32 block, __u32 row,
                                       const struct block_counts *growth)
{
    struct block_counts *sum = row == NO_ROW ? NULL : counts_in(kind, block, row);

    if (!sum)
        return;
    if (row < ROWS_OF_KIND(kind)) {
        add_to_shared(sum, growth);
        return;
    }
#pragma unroll
    for (unsigned int i = 0; i < sizeof(*sum) / sizeof(__u64); i++)
        ((__u64 *)sum)[i] += ((const __u64 *)growth)[i];
}

/* With constants, as the verifier knows no bound of a remainder by 3. */
static __always_inline struct way *ways_of(struct cpu_state *state, __u32 kind)
{
    return kind == ROW_OF_TARGET    ? state->ways[ROW_OF_TARGET]
           : kind == ROW_OF_PROCESS ? state->ways[ROW_OF_PROCESS]
                                    : state->ways[ROW_OF_THREAD];
}

struct transfer {
    enum row_kind kind;
    __u32 from;
    __u32 to;
};

static long transfer_block(__u32 place, const struct transfer *transfer)
{
    const struct open_block *open = bpf_map_lookup_elem(&open_blocks, &place);
    struct block_counts *from = open ? counts_in(transfer->kind, open->layout.block, transfer->from) : NULL;
    struct block_counts *to = from ? counts_in(transfer->kind, open->layout.block, transfer->to) : NULL;

    if (to) {
        add_to_shared(to, from);
        *from = (struct block_counts){0};
    }
    return 0;
}

/* Adds what the way has to its row, and gives it to another, which may be NO_ROW. */
__noinline int give_way(__u32 cpu, __u32 kind, __u32 index, __u32 row)
{
    struct cpu_state *state = state_of(cpu);

    if (!state)
        return 0;

    struct way *way = &ways_of(state, kind)[index % WAYS];
    struct transfer transfer = {kind, ROW_OF_WAY(kind, cpu, index), way->row};
    if (way->row != NO_ROW)
        bpf_loop(shared.blocks_on[cpu & (SHARED_CPU_LIMIT - 1)], transfer_block, &transfer, 0);
    *way = (struct way){row, state->uses};
    return 0;
}

/* The row of the way for that row. It takes the one that has not been used for longest, if it has none. */
__noinline __u32 find_way(__u32 cpu, __u32 kind, __u32 row)
{
    struct cpu_state *state = state_of(cpu);
    __u32 oldest = 0;
    __u32 greatest_age = 0;

    if (!state)
        return row;

    struct way *ways = ways_of(state, kind);
    const __u32 now = ++state->uses;
#pragma unroll
    for (__u32 i = 0; i < WAYS; i++) {
        if (ways[i].row == row) {
            ways[i].last_use = now;
            return ROW_OF_WAY(kind, cpu, i);
        }
    }
#pragma unroll
    for (__u32 i = 0; i < WAYS; i++) {
        if (now - ways[i].last_use > greatest_age) {
            greatest_age = now - ways[i].last_use;
            oldest = i;
        }
    }
    give_way(cpu, kind, oldest, row);
    return ROW_OF_WAY(kind, cpu, oldest);
}

static __always_inline struct rows find_ways(__u32 cpu, struct rows rows)
{
    return (struct rows){rows.cgroup ? find_way(cpu, ROW_OF_TARGET, rows.cgroup) : NO_ROW,
                         rows.lineage ? find_way(cpu, ROW_OF_TARGET, rows.lineage) : NO_ROW,
                         rows.process ? find_way(cpu, ROW_OF_PROCESS, rows.process) : NO_ROW,
                         rows.thread ? find_way(cpu, ROW_OF_THREAD, rows.thread) : NO_ROW};
}

static long empty_way(__u32 index, const __u32 *cpu)
{
    give_way(*cpu, index / WAYS, index % WAYS, NO_ROW);
    return 0;
}

/* Only while the agent waits for it, and so does not have the lock. */
static __always_inline void empty_ways(__u32 cpu)
{
    bpf_loop(ROW_KINDS * WAYS, empty_way, &cpu, 0);
}
