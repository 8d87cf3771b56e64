#include "target/bpf/task_rows.h"

#include "target/bpf/sums.h"

uint32_t task_rows_count_used(const struct bpf *bpf, enum row_kind kind)
{
    return (uint32_t)MIN(bpf->programs->shared->first_unused_row[STOCK_OF_TASKS(kind)], ROWS_OF_KIND(kind));
}

bool task_rows_take_misses(struct bpf *bpf, enum row_kind kind)
{
    const uint64_t new_misses = bpf->programs->shared->tasks_missed[kind] - bpf->tasks[kind].misses_seen;

    bpf->tasks[kind].misses_seen += new_misses;
    bpf->targets->missed += new_misses;
    return new_misses > 0;
}

static void end_batch(struct task_rows *rows)
{
    vec_free_items(&rows->changes);
    rows->next_change = 0;
}

void task_rows_find_changes(struct bpf *bpf, enum row_kind kind, struct ending_rows *ending)
{
    struct task_rows *rows = &bpf->tasks[kind];
    const uint64_t changes = __atomic_load_n(&bpf->programs->shared->task_changes[kind], __ATOMIC_ACQUIRE);
    const uint32_t end = changes == rows->changes_seen ? 0 : task_rows_count_used(bpf, kind);

    rows->changes_seen = changes;
    for (uint32_t row = 0; row < end; row++) {
        const struct task_info *info = &bpf->programs->tasks[kind][row];
        const struct target *target = table_get(&rows->targets, row);
        const uint32_t version = __atomic_load_n(&info->version, __ATOMIC_ACQUIRE);

        if (version == (target ? ((const struct bpf_target *)target->state)->version : 0))
            continue;

        struct task_change *copy = ALLOC(struct task_change, kind, row, *info);
        copy->info.version = version;
        copy->info.command[COMMAND_BYTES - 1] = '\0';
        /* The row is the programs' until they have published that it ended. */
        copy->info.has_ended = copy->info.has_ended != 0 && copy->info.has_ended == version;
        if (copy->info.has_ended)
            closing_add_row(ending, kind, row);
        vec_append(&rows->changes, copy);
    }
}

const struct task_change *task_rows_next_change(struct bpf *bpf, enum row_kind kind)
{
    struct task_rows *rows = &bpf->tasks[kind];

    if (rows->next_change < rows->changes.count)
        return rows->changes.items[rows->next_change++];
    end_batch(rows);
    return NULL;
}

/* Of two with one id, the later is shown. The serials start again with each load of the programs. */
static struct target *add_target(struct bpf *bpf, const struct task_change *change, struct watch *watch)
{
    const enum target_kind kind = change->kind == ROW_OF_THREAD ? TARGET_THREAD : TARGET_PERPROC;
    struct target *target = target_new(kind, (int)change->info.pid, &bpf->attribution);
    const struct target *other = targets_find(bpf->targets, kind, target->id);
    const bool is_earlier = other && (other->is_live || other->watch == watch) &&
                            ((const struct bpf_target *)other->state)->serial > change->info.serial;

    target->state = ALLOC(struct bpf_target, .row = change->row, .serial = change->info.serial);
    target->watch = watch;
    target->is_hidden = is_earlier || (kind == TARGET_THREAD && (!watch || watch->asker == ASKER_NOBODY));
    bpf->targets->missed += is_earlier;
    targets_start(bpf->targets, target, clock_now());
    return table_put(&bpf->tasks[change->kind].targets, change->row, target);
}

struct target *task_rows_take_change(struct bpf *bpf, const struct task_change *change, struct watch *watch)
{
    struct target *target = table_get(&bpf->tasks[change->kind].targets, change->row);

    if (!target)
        target = add_target(bpf, change, watch);
    ((struct bpf_target *)target->state)->version = change->info.version;
    target_rename(target, change->info.command);
    return target;
}

void task_rows_end(struct bpf *bpf, enum row_kind kind, uint32_t row)
{
    struct target *target = table_get(&bpf->tasks[kind].targets, row);

    sums_report_row(bpf, kind, row, &VEC_OF(target));
    target->owner = bpf->programs->tasks[kind][row].owner;
    ((struct bpf_target *)target->state)->row = NO_ROW;
    bpf->programs->tasks[kind][row] = (struct task_info){0};
    programs_free_row(bpf->programs, STOCK_OF_TASKS(kind), row);
    table_put(&bpf->tasks[kind].targets, row, NULL);
    targets_end(bpf->targets, target);
}

void task_rows_clear(struct bpf *bpf, enum row_kind kind)
{
    end_batch(&bpf->tasks[kind]);
    table_clear(&bpf->tasks[kind].targets);
}

void task_rows_read(struct bpf *bpf, enum row_kind kind, const struct evsel *evsel)
{
    AUTO_CLEAR struct vec unread = {0};

    bpf_blocks_list_unread(bpf, kind, evsel, &unread);
    vec_for_each (const struct block, block, &unread)
        table_for_each (struct target, target, &bpf->tasks[kind].targets)
            sums_report_block(bpf, block, kind, (uint32_t)target_index, &VEC_OF(target));
}
