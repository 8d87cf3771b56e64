#include "target/bpf/closing.h"

#include "backend/snapshots.h"

_Static_assert(PROCESS_ROWS >= MAX(TARGET_ROWS, THREAD_ROWS), "a bit for each row of any kind");

enum {
    /* A switch holds the lock for a microsecond or a few, unless a hypervisor has taken the CPU away. */
    LOCK_TRIES = 200
};

void closing_add_row(struct ending_rows *ending, enum row_kind kind, uint32_t row)
{
    ending->has_any = true;
    ending->bits[kind][row / 64] |= UINT64_C(1) << row % 64;
}

static bool is_ending(const struct ending_rows *ending, enum row_kind kind, const __u32 *place)
{
    const uint32_t row = __atomic_load_n(place, __ATOMIC_ACQUIRE);

    return !ending || (ending->bits[kind][row / 64] >> row % 64 & 1);
}

static bool lock(struct cpu_state *state)
{
    for (int i = 0; i < LOCK_TRIES; i++)
        if (__atomic_load_n(&state->lock, __ATOMIC_RELAXED) == 0 &&
            __sync_bool_compare_and_swap(&state->lock, 0, 1))
            return true;
    return false;
}

static void empty_way(const struct cpu_blocks *of_cpu, enum row_kind kind, uint32_t from, uint32_t to)
{
    vec_for_each (const struct block, block, &of_cpu->blocks) {
        if (!block->rows[kind])
            continue;
        for (size_t i = 0; i < sizeof(struct block_counts) / sizeof(__u64); i++)
            __atomic_fetch_add((__u64 *)&block->rows[kind][to] + i,
                               ((const __u64 *)&block->rows[kind][from])[i], __ATOMIC_RELAXED);
        block->rows[kind][from] = (struct block_counts){0};
    }
}

/* Those of the ending rows, or all for NULL. Returns false if the CPU may still have counts for one. */
static bool empty_ways(const struct bpf *bpf, int cpu, const struct ending_rows *ending)
{
    struct cpu_state *state = &bpf->programs->cpus[cpu];

    if (!lock(state))
        return false;
    for (enum row_kind kind = 0; kind < ROW_KINDS; kind++) {
        for (uint32_t i = 0; i < WAYS; i++) {
            struct way *way = &state->ways[kind][i];

            if (way->row == NO_ROW || !is_ending(ending, kind, &way->row))
                continue;
            empty_way(table_get(&bpf->by_cpu, (size_t)cpu), kind, ROW_OF_WAY(kind, cpu, i), way->row);
            way->row = NO_ROW;
        }
    }

    const bool is_running = is_ending(ending, ROW_OF_TARGET, &state->rows.cgroup) ||
                            is_ending(ending, ROW_OF_PROCESS, &state->rows.process) ||
                            is_ending(ending, ROW_OF_THREAD, &state->rows.thread);
    __atomic_store_n(&state->lock, 0, __ATOMIC_RELEASE);
    return !is_running;
}

void closing_empty_ways(const struct bpf *bpf, int cpu)
{
    if ((uint32_t)cpu < bpf->programs->cpu_count)
        empty_ways(bpf, cpu, NULL);
}

static int close_on(const struct bpf *bpf, int cpu)
{
    const int error = programs_command(bpf->programs, COMMAND_CLOSE_INTERVAL, cpu);

    /* The last interval of a CPU that is offline ended when its last task left it. */
    if (error == -ENXIO)
        closing_empty_ways(bpf, cpu);
    return error == -ENXIO ? 0 : error;
}

static void close_all(struct bpf *bpf, bool uses_snapshots)
{
    bpf->close_error = 0;
    table_for_each (const struct cpu_blocks, of_cpu, &bpf->by_cpu) {
        const int cpu = (int)of_cpu_index;

        if (of_cpu->blocks.count == 0 || (uses_snapshots && snapshots_take(bpf->env, cpu)))
            continue;

        const int error = close_on(bpf, cpu);
        bpf->close_error = error < 0 ? error : bpf->close_error;
    }
    bpf->closed_in = bpf->env->generation;
}

void closing_close_all(struct bpf *bpf)
{
    close_all(bpf, false);
}

void closing_refresh(struct bpf *bpf)
{
    if (bpf->closed_in != bpf->env->generation)
        close_all(bpf, true);
}

void closing_close_some(struct bpf *bpf, const struct ending_rows *ending)
{
    const uint64_t moves = __atomic_load_n(&bpf->programs->shared->moves, __ATOMIC_ACQUIRE);

    if (moves == bpf->moves_seen && !ending->has_any)
        return;
    bpf->moves_seen = moves;
    table_for_each (const struct cpu_blocks, of_cpu, &bpf->by_cpu) {
        const int cpu = (int)of_cpu_index;

        if (of_cpu->blocks.count > 0 &&
            (bpf->programs->cpus[cpu].has_moved || (ending->has_any && !empty_ways(bpf, cpu, ending))))
            close_on(bpf, cpu);
    }
}
