#include "target/bpf/perproc.h"

#include "sys/cgroup_walk.h"
#include "target/bpf/cgroups.h"
#include "target/bpf/sums.h"

#define TROUBLE                                                                                              \
    "papi.perproc lacks some processes, as there were more than 32767 at once; attach processes again to "   \
    "count those that still run"
_Static_assert(PROCESS_ROWS - 1 == 32767, "as the sentence says");

struct change {
    uint32_t row;
    struct process_info info;
};

int perproc_start(struct bpf *bpf, struct reason *why)
{
    struct shared *shared = bpf->programs->shared;
    const bool was_on = perproc_is_on(bpf);
    AUTO_FREE_ITEMS struct vec listed = {0};
    size_t missed = 0;

    if (!was_on) {
        programs_free_process_rows(bpf->programs);
        bpf->changes_seen = shared->process_changes;
        bpf->misses_seen = shared->processes_missed;
        __atomic_store_n(&shared->epoch, ++bpf->last_epoch, __ATOMIC_SEQ_CST);
    }

    const int error = programs_list_processes(bpf->programs, &listed);
    if (error < 0)
        return reason_set(why, error, "the processes cannot be listed (%s)", strerror(-error));
    vec_for_each (const struct listed_process, process, &listed)
        missed += process->lacks_row != 0;
    bpf->targets->missed += was_on ? 0 : missed;
    bpf->targets->perproc_trouble = missed > 0 ? TROUBLE : NULL;
    /* Those that are running have their rows from now. */
    closing_close_all(bpf);
    return 0;
}

static uint32_t count_used_rows(const struct bpf *bpf)
{
    return (uint32_t)MIN(bpf->programs->shared->first_unused_row[STOCK_PROCESS], PROCESS_ROWS);
}

static void end_batch(struct bpf *bpf)
{
    vec_free_items(&bpf->process_changes);
    bpf->next_change = 0;
}

void perproc_stop(struct bpf *bpf)
{
    bpf->programs->shared->epoch = 0;
    closing_close_all(bpf);
    for (uint32_t row = 0; row < count_used_rows(bpf); row++)
        sums_report_row(bpf, ROW_OF_PROCESS, row, &(struct vec){0});
    end_batch(bpf);
    table_clear(&bpf->processes);
    targets_forget_perproc(bpf->targets);
    bpf->targets->perproc_trouble = NULL;
}

/* A user could keep any number of long names alive, by leaving a process in each. */
static void find_cgroup(struct bpf *bpf, struct target *target)
{
    struct cgroup_tree *tree = bpf->targets->cgroups;
    struct cgroup *cgroup = bpf_cgroups_find(bpf, ((const struct bpf_target *)target->state)->cgroup_id);

    if (cgroup && (!cgroup->standing.is_delegated || tree->delegated_bytes < DELEGATED_BYTE_LIMIT / 2))
        target->cgroup = cgroup_use(cgroup);
    bpf->lacks_cgroups = bpf->lacks_cgroups || (!cgroup && tree && !cgroup_walk_is_done(tree));
}

static void find_missing_cgroups(struct bpf *bpf)
{
    if (!bpf->lacks_cgroups || !cgroup_walk_is_done(bpf->targets->cgroups))
        return;
    bpf->lacks_cgroups = false;
    table_for_each (struct target, target, &bpf->processes)
        if (!target->cgroup)
            find_cgroup(bpf, target);
}

void perproc_find_changes(struct bpf *bpf, struct ending_rows *ending)
{
    const struct shared *shared = bpf->programs->shared;
    const uint64_t changes = __atomic_load_n(&shared->process_changes, __ATOMIC_ACQUIRE);
    const uint64_t misses = shared->processes_missed;

    if (!perproc_is_on(bpf))
        return;
    find_missing_cgroups(bpf);
    if (misses > bpf->misses_seen)
        bpf->targets->perproc_trouble = TROUBLE;
    bpf->targets->missed += misses - bpf->misses_seen;
    bpf->misses_seen = misses;

    const uint32_t end = changes == bpf->changes_seen ? 0 : count_used_rows(bpf);
    bpf->changes_seen = changes;
    for (uint32_t row = 0; row < end; row++) {
        const struct process_info *info = &bpf->programs->processes[row];
        const struct target *target = table_get(&bpf->processes, row);
        const uint32_t version = __atomic_load_n(&info->version, __ATOMIC_ACQUIRE);

        if (version == (target ? ((const struct bpf_target *)target->state)->version : 0))
            continue;

        struct change *copy = ALLOC(struct change, row, *info);
        copy->info.version = version;
        copy->info.command[COMMAND_BYTES - 1] = '\0';
        /* The row is the programs' until they have published that it ended. */
        copy->info.has_ended = copy->info.has_ended != 0 && copy->info.has_ended == version;
        if (copy->info.has_ended)
            closing_add_row(ending, ROW_OF_PROCESS, row);
        vec_append(&bpf->process_changes, copy);
    }
}

/* Of two with one PID, the later is shown. */
static struct target *add_target(struct bpf *bpf, const struct change *change)
{
    struct target *target = target_new(TARGET_PERPROC, (int)change->info.pid, &bpf->attribution);
    const struct target *other = targets_find(bpf->targets, TARGET_PERPROC, target->id);

    target->state = ALLOC(struct bpf_target, .serial = change->info.serial);
    target->is_hidden = other && ((const struct bpf_target *)other->state)->serial > change->info.serial;
    bpf->targets->missed += target->is_hidden;
    targets_start(bpf->targets, target, clock_now());
    return table_put(&bpf->processes, change->row, target);
}

bool perproc_take_change(struct bpf *bpf)
{
    if (bpf->next_change == bpf->process_changes.count) {
        end_batch(bpf);
        return false;
    }

    const struct change *change = bpf->process_changes.items[bpf->next_change++];
    struct target *target = table_get(&bpf->processes, change->row);
    if (!target)
        target = add_target(bpf, change);

    struct bpf_target *state = target->state;
    state->version = change->info.version;
    target_rename(target, change->info.command);
    if (state->cgroup_id != change->info.cgroup) {
        state->cgroup_id = change->info.cgroup;
        cgroup_release(bpf->targets->cgroups, target->cgroup);
        target->cgroup = NULL;
        find_cgroup(bpf, target);
    }
    if (!change->info.has_ended)
        return true;

    sums_report_row(bpf, ROW_OF_PROCESS, change->row, &VEC_OF(target));
    bpf->programs->processes[change->row] = (struct process_info){0};
    programs_free_row(bpf->programs, STOCK_PROCESS, change->row);
    table_put(&bpf->processes, change->row, NULL);
    targets_end(bpf->targets, target);
    return true;
}

void perproc_read(struct bpf *bpf, const struct evsel *evsel)
{
    AUTO_CLEAR struct vec unread = {0};

    bpf_blocks_list_unread(bpf, ROW_OF_PROCESS, evsel, &unread);
    vec_for_each (const struct block, block, &unread)
        table_for_each (struct target, target, &bpf->processes)
            sums_report_block(bpf, block, ROW_OF_PROCESS, (uint32_t)target_index, &VEC_OF(target));
}
