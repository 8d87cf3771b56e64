/*
 * On each CPU an interval lasts while the same rows run. At its end the machine's counters are read, and what
 * they grew by is added to those rows. All this runs with preemption off, and never inside itself.
 */
#pragma once

#include "target/bpf/ways.h"

/* Some kernels allow only the helper that gives no times. The agent then puts a clock in each group. */
const volatile int has_read_value;

/* Of the map `counters`. */
static __u64 counters_address;

struct charge {
    __u32 cpu;
    struct rows rows;
    /* Of the last block. */
    __u64 enabled;
    __u64 waiting;
};

static __always_inline __u64 advance(__u64 *last, __u64 now)
{
    const __u64 before = *last;

    *last = now;
    return now - before;
}

/* A read of slots or a top-down share takes six accesses to the PMU, and brings them all up to date. */
static __always_inline __u64 count_of_follower(__u64 descriptor)
{
    const struct perf_event *event = event_in_map(counters_address, descriptor);

    return event ? peek(&event->count) : (__u64)-1;
}

/* An error gives no growth. Being global, it keeps the verifier from trying each set of followers. */
__noinline __u64 read_growth(__u64 descriptor, int is_follower, __u64 *last)
{
    const __u64 now =
        is_follower ? count_of_follower(descriptor) : bpf_perf_event_read(&counters, descriptor);

    return (__s64)now < 0 || !last ? 0 : advance(last, now);
}

static __always_inline void read_with_times(__u64 first, struct block_counts *last,
                                            struct block_counts *growth)
{
    struct bpf_perf_event_value now;

    if (!has_read_value) {
        growth->enabled = advance(&last->enabled, bpf_ktime_get_ns());
        growth->waiting = growth->enabled - read_growth(first + BLOCK_COUNTERS, 0, &last->waiting);
        growth->values[0] = read_growth(first, 0, &last->values[0]);
    } else if (bpf_perf_event_read_value(&counters, first, &now, sizeof(now)) == 0) {
        growth->enabled = advance(&last->enabled, now.enabled);
        growth->waiting = advance(&last->waiting, now.enabled - now.running);
        growth->values[0] = advance(&last->values[0], now.counter);
    }
}

static long charge_block(__u32 place, struct charge *charge)
{
    struct open_block *open = bpf_map_lookup_elem(&open_blocks, &place);
    struct block_counts growth = {0};

    if (!open)
        return 1;

    const struct block_layout layout = open->layout;
    const __u32 first = (charge->cpu * BLOCK_LIMIT + layout.block) * BLOCK_DESCRIPTORS;
    if (layout.takes_turns && !layout.continues)
        read_with_times(first, &open->last, &growth);
    else
        growth.values[0] = read_growth(first, layout.followers & 1, &open->last.values[0]);
#pragma unroll
    for (__u32 i = 1; i < BLOCK_COUNTERS; i++)
        if (i < layout.counters)
            growth.values[i] = read_growth(first + i, layout.followers >> i & 1, &open->last.values[i]);
    if (layout.continues) {
        growth.enabled = charge->enabled;
        growth.waiting = charge->waiting;
    }
    charge->enabled = growth.enabled;
    charge->waiting = growth.waiting;

    add_counts(ROW_OF_TARGET, layout.block, charge->rows.cgroup, &growth);
    add_counts(ROW_OF_TARGET, layout.block, charge->rows.lineage, &growth);
    add_counts(ROW_OF_PROCESS, layout.block, charge->rows.process, &growth);
    add_counts(ROW_OF_THREAD, layout.block, charge->rows.thread, &growth);
    return 0;
}

static __always_inline __u32 this_cpu(void)
{
    return bpf_get_smp_processor_id() & (SHARED_CPU_LIMIT - 1);
}

/* To rows or ways. */
__noinline int charge_rows(__u32 cpu, __u32 cgroup, __u32 lineage, __u32 process, __u32 thread)
{
    struct charge charge = {cpu, {cgroup, lineage, process, thread}, 0, 0};

    bpf_loop(shared.blocks_on[cpu & (SHARED_CPU_LIMIT - 1)], charge_block, &charge, 0);
    return 0;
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

static __always_inline struct rows find_rows(struct cpu_state *interval, const struct task_struct *task)
{
    const struct cgroup *cgroup = task->cgroups->dfl_cgrp;
    const __u64 id = shared.charges_cgroups ? cgroup->kn->id : 0;
    struct rows rows = {0};

    if (id != 0)
        rows.cgroup = id == interval->cgroup_id ? interval->rows.cgroup : nearest_row(cgroup);
    interval->cgroup_id = id;

    const struct followed *process =
        shared.epoch || shared.has_lineages || shared.has_watches ? find_followed(task) : NULL;
    if (process) {
        const __u32 lineage = process->membership.lineage;

        rows.process = row_of_process(process);
        rows.lineage = lineage ? row_of_key(LINEAGE_KEY(lineage)) : NO_ROW;
        rows.thread = process->watch ? row_of_thread(task) : NO_ROW;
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
    struct cpu_state *interval = state_of(cpu);

    if (!interval || (!must_end && shared.blocks_on[cpu] == 0))
        return;
    /* Before the rows are looked up, so that a move either shows in them or finds this CPU. */
    interval->process = (__u64)next->signal;
    interval->has_moved = 0;

    const int has_lock = __sync_val_compare_and_swap(&interval->lock, 0, 1) == 0;
    /*
     * Some kernels do not trace a switch away from init. Its successor must not lose its count by that, nor
     * gain those of the tasks before, so init always begins an interval.
     */
    must_end = must_end || next->tgid == 1;
    if (interval->task != (__u64)running)
        interval->rows = find_rows(interval, running);
    interval->task = (__u64)next;
    if (must_end)
        interval->cgroup_id = 0;

    const struct rows rows = find_rows(interval, next);
    if (must_end || rows.cgroup != interval->rows.cgroup || rows.lineage != interval->rows.lineage ||
        rows.process != interval->rows.process || rows.thread != interval->rows.thread) {
        const struct rows charged = has_lock ? find_ways(cpu, interval->rows) : interval->rows;

        charge_rows(cpu, charged.cgroup, charged.lineage, charged.process, charged.thread);
        interval->rows = rows;
    }
    if (has_lock)
        __sync_lock_test_and_set(&interval->lock, 0);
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
    charge_rows(cpu, NO_ROW, NO_ROW, NO_ROW, NO_ROW);
}
