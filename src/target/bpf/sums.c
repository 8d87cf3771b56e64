#include "target/bpf/sums.h"

/* A clock and the kernel's time are not read at the same instant, so less waiting than this part is none. */
#define CLOCK_TOLERANCE 1000

/* Looking first leaves the cache line of an idle row alone. */
static uint64_t take(__u64 *count) /* NOLINT(readability-non-const-parameter): the exchange writes it */
{
    return __atomic_load_n(count, __ATOMIC_RELAXED) == 0 ? 0
                                                         : __atomic_exchange_n(count, 0, __ATOMIC_RELAXED);
}

void sums_take_row(struct block_sum *sum, const struct bpf *bpf, const struct block *block,
                   enum row_kind kind, uint32_t row)
{
    struct block_counts *counts = &block->rows[kind][row];
    const uint64_t enabled = take(&counts->enabled);
    const int64_t waiting = (int64_t)take(&counts->waiting);
    const int64_t tolerance = bpf->programs->needs_clocks ? (int64_t)(enabled / CLOCK_TOLERANCE) : 0;
    struct difference difference = {
        0, enabled, waiting <= tolerance ? enabled : enabled - MIN(enabled, (uint64_t)waiting), NULL};
    const bool is_measured = difference_is_measured(difference);

    if (enabled > 0) {
        struct reading *times = is_measured ? &sum->measured : &sum->unmeasured;

        times->enabled += enabled;
        times->running += difference.running;
        sum->is_used = true;
    }
    for (size_t i = 0; i < block->layout.counters; i++) {
        const uint64_t value = take(&counts->values[i]);

        if (value == 0 || !is_measured)
            continue;
        difference.value = (double)value;
        sum->values[i] += difference_scale(difference);
        sum->is_used = true;
    }
}

void sums_add(struct block_sum *sum, const struct block_sum *more)
{
    sum->is_used = sum->is_used || more->is_used;
    for (size_t i = 0; i < BLOCK_COUNTERS; i++)
        sum->values[i] += more->values[i];
    sum->measured.enabled += more->measured.enabled;
    sum->measured.running += more->measured.running;
    sum->unmeasured.enabled += more->unmeasured.enabled;
    sum->unmeasured.running += more->unmeasured.running;
}

void sums_report(const struct block_sum *sum, const struct bpf *bpf, const struct block *block,
                 struct target *target)
{
    const struct reading times = sum->measured;
    /* The reports get scaled, so they are turned back into what was counted in that share of the time. */
    const double share = times.running < times.enabled ? (double)times.running / (double)times.enabled : 1;

    for (size_t i = 0; i < block->layout.counters && !block->discards; i++) {
        vec_for_each (const struct member, member, &block->members[i]) {
            if (sum->values[i] != 0 || times.enabled > 0)
                bpf->targets->keeper.report(
                    target, member->evsel, member->operand,
                    (struct difference){sum->values[i] * share, times.enabled, times.running, NULL});
            if (sum->unmeasured.enabled > 0)
                bpf->targets->keeper.report(
                    target, member->evsel, member->operand,
                    (struct difference){0, sum->unmeasured.enabled, sum->unmeasured.running, NULL});
        }
    }
}

static bool is_empty(const struct block_counts *counts)
{
    __u64 any = __atomic_load_n(&counts->enabled, __ATOMIC_RELAXED) |
                __atomic_load_n(&counts->waiting, __ATOMIC_RELAXED);

    for (size_t i = 0; i < BLOCK_COUNTERS; i++)
        any |= __atomic_load_n(&counts->values[i], __ATOMIC_RELAXED);
    return any == 0;
}

void sums_report_block(const struct bpf *bpf, const struct block *block, enum row_kind kind, uint32_t row,
                       const struct vec *targets)
{
    /* Most processes sleep. */
    if (is_empty(&block->rows[kind][row]))
        return;

    struct block_sum sum = {0};
    sums_take_row(&sum, bpf, block, kind, row);
    for (size_t i = 0; i < targets->count && sum.is_used; i++)
        sums_report(&sum, bpf, block, targets->items[i]);
}

void sums_report_row(const struct bpf *bpf, enum row_kind kind, uint32_t row, const struct vec *targets)
{
    vec_for_each (const struct block, block, &bpf->blocks)
        if (block->is_taken && block->rows[kind])
            sums_report_block(bpf, block, kind, row, targets);
}
