/*
 * On each CPU an interval lasts while the same rows run. At its end the machine's counters are read, and what
 * they grew by is added to those rows. All this runs with preemption off, and never inside itself.
 */
#pragma once

#include "target/bpf/maps.h"

/* Some kernels allow only the helper that gives no times. The agent then puts a clock in each group. */
const volatile int has_read_value;

struct rows {
    __u32 cgroup;
    __u32 lineage;
    __u32 process;
};

struct interval {
    __u64 task; /* the last that was seen to run */
    __u64 cgroup_id;
    struct rows rows;
};

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct interval);
} intervals SEC(".maps");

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

struct charge {
    __u32 cpu;
    struct rows rows;
};

static __always_inline __u64 advance(__u64 *last, __u64 now)
{
    const __u64 before = *last;

    *last = now;
    return now - before;
}

/* An error gives no growth. */
static __always_inline __u64 read_growth(__u64 descriptor, __u64 *last)
{
    const __u64 now = bpf_perf_event_read(&counters, descriptor);

    return (__s64)now < 0 ? 0 : advance(last, now);
}

static __always_inline void read_with_times(__u64 first, struct block_counts *last,
                                            struct block_counts *growth)
{
    struct bpf_perf_event_value now;

    if (!has_read_value) {
        growth->enabled = advance(&last->enabled, bpf_ktime_get_ns());
        growth->waiting = growth->enabled - read_growth(first + BLOCK_COUNTERS, &last->waiting);
        growth->values[0] = read_growth(first, &last->values[0]);
    } else if (bpf_perf_event_read_value(&counters, first, &now, sizeof(now)) == 0) {
        growth->enabled = advance(&last->enabled, now.enabled);
        growth->waiting = advance(&last->waiting, now.enabled - now.running);
        growth->values[0] = advance(&last->values[0], now.counter);
    }
}

/* Being global, it is verified once and not for each path that leads here. */
__noinline int add_counts(struct block_counts *sum, const struct block_counts *growth)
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

static __always_inline void add_to_row(void *blocks, __u32 block, __u32 row,
                                       const struct block_counts *growth)
{
    void *rows = row == NO_ROW ? NULL : bpf_map_lookup_elem(blocks, &block);
    struct block_counts *sum = rows ? bpf_map_lookup_elem(rows, &row) : NULL;

    if (sum)
        add_counts(sum, growth);
}

static long charge_block(__u32 place, const struct charge *charge)
{
    struct open_block *open = bpf_map_lookup_elem(&open_blocks, &place);
    struct block_counts growth = {0};

    if (!open)
        return 1;

    const struct block_layout layout = open->layout;
    const __u32 first = (charge->cpu * BLOCK_LIMIT + layout.block) * BLOCK_DESCRIPTORS;
    if (layout.takes_turns)
        read_with_times(first, &open->last, &growth);
    else
        growth.values[0] = read_growth(first, &open->last.values[0]);
#pragma unroll
    for (__u32 i = 1; i < BLOCK_COUNTERS; i++)
        if (i < layout.counters)
            growth.values[i] = read_growth(first + i, &open->last.values[i]);

    add_to_row(&target_blocks, layout.block, charge->rows.cgroup, &growth);
    add_to_row(&target_blocks, layout.block, charge->rows.lineage, &growth);
    add_to_row(&process_blocks, layout.block, charge->rows.process, &growth);
    return 0;
}

static __always_inline __u32 this_cpu(void)
{
    return bpf_get_smp_processor_id() & (SHARED_CPU_LIMIT - 1);
}

static __always_inline void charge_rows(__u32 cpu, struct rows rows)
{
    struct charge charge = {cpu, rows};

    bpf_loop(shared.blocks_on[cpu], charge_block, &charge, 0);
}

struct ascent {
    const struct cgroup *cgroup;
    __u32 row;
};

static long try_parent(__u32 level, struct ascent *ascent)
{
    const struct cgroup *cgroup = ascent->cgroup;

    cgroup = BPF_CORE_READ(cgroup, self.parent, cgroup);
    ascent->cgroup = cgroup;
    ascent->row = cgroup ? row_of_key(BPF_CORE_READ(cgroup, kn, id)) : NO_ROW;
    return !cgroup || ascent->row != NO_ROW;
}

/* A cgroup that has no row, as it found no room or has been removed, still counts for its ancestors. */
static __always_inline __u32 nearest_row(const struct cgroup *cgroup)
{
    struct ascent ascent = {NULL, row_of_key(cgroup->kn->id)};

    if (ascent.row != NO_ROW)
        return ascent.row;
    /* The copy is a plain number to the verifier, as those of the ancestors will be. */
    ascent.cgroup = BPF_CORE_READ(cgroup, self.cgroup);
    bpf_loop(1 << 16, try_parent, &ascent, 0);
    return ascent.row;
}

static __always_inline struct rows find_rows(struct interval *interval, const struct task_struct *task,
                                             __u32 cpu)
{
    const struct cgroup *cgroup = task->cgroups->dfl_cgrp;
    const __u64 id = shared.charges_cgroups ? cgroup->kn->id : 0;
    struct rows rows = {0};

    if (id != 0)
        rows.cgroup = id == interval->cgroup_id ? interval->rows.cgroup : nearest_row(cgroup);
    if (rows.cgroup == FIRST_ROOT_ROW)
        rows.cgroup += cpu % ROOT_ROWS;
    interval->cgroup_id = id;

    const struct followed *process = shared.epoch || shared.has_lineages ? find_followed(task) : NULL;
    if (process) {
        const __u32 lineage = process->membership.lineage;

        rows.process = row_of_process(process);
        rows.lineage = lineage ? row_of_key(LINEAGE_KEY(lineage)) : NO_ROW;
    }
    return rows;
}

/*
 * Ends the interval if the next task has other rows, or if it `must_end`. The rows are those that the
 * interval began with, so a task that has moved to another cgroup meanwhile takes no count along.
 */
static __always_inline void begin_interval(const struct task_struct *running, const struct task_struct *next,
                                           int must_end)
{
    const __u32 cpu = this_cpu();
    struct interval *interval = bpf_map_lookup_elem(&intervals, &(__u32){0});

    if (!interval || (!must_end && shared.blocks_on[cpu] == 0))
        return;
    /*
     * Some kernels do not trace a switch away from init. Its successor must not lose its count by that, nor
     * gain those of the tasks before, so init always begins an interval.
     */
    must_end = must_end || next->tgid == 1;
    if (interval->task != (__u64)running)
        interval->rows = find_rows(interval, running, cpu);
    interval->task = (__u64)next;
    if (must_end)
        interval->cgroup_id = 0;

    const struct rows rows = find_rows(interval, next, cpu);
    if (!must_end && rows.cgroup == interval->rows.cgroup && rows.lineage == interval->rows.lineage &&
        rows.process == interval->rows.process)
        return;
    charge_rows(cpu, interval->rows);
    interval->rows = rows;
}

static long open_block(__u32 place, void *unused)
{
    const __u32 index = place & (BLOCK_LIMIT - 1);
    const struct block_layout layout = shared.next[index];
    struct open_block *open = bpf_map_lookup_elem(&open_blocks, &place);

    if (open)
        open->layout = layout;
    return 0;
}

/* Right after an interval has ended, so that a counter that stays loses nothing in between. */
static __always_inline void take_blocks(void)
{
    const __u32 cpu = this_cpu();

    shared.blocks_on[cpu] = shared.next_count;
    bpf_loop(shared.next_count, open_block, NULL, 0);
    charge_rows(cpu, (struct rows){0});
}
