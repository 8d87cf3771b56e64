#include "target/bpf/perproc.h"

#include "sys/cgroup_walk.h"
#include "target/bpf/cgroups.h"
#include "target/bpf/sums.h"

#define TROUBLE                                                                                              \
    "papi.perproc lacks some processes, as there were more than 32767 at once; attach processes again to "   \
    "count those that still run"
_Static_assert(PROCESS_ROWS - 1 == 32767, "as the sentence says");

int perproc_start(struct bpf *bpf, struct reason *why)
{
    struct shared *shared = bpf->programs->shared;
    const bool was_on = perproc_is_on(bpf);
    AUTO_FREE_ITEMS struct vec listed = {0};
    size_t missed = 0;

    if (!was_on) {
        programs_free_process_rows(bpf->programs);
        bpf->tasks[ROW_OF_PROCESS].changes_seen = shared->task_changes[ROW_OF_PROCESS];
        bpf->tasks[ROW_OF_PROCESS].misses_seen = shared->tasks_missed[ROW_OF_PROCESS];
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

void perproc_stop(struct bpf *bpf)
{
    bpf->programs->shared->epoch = 0;
    closing_close_all(bpf);
    for (uint32_t row = 0; row < task_rows_count_used(bpf, ROW_OF_PROCESS); row++)
        sums_report_row(bpf, ROW_OF_PROCESS, row, &(struct vec){0});
    task_rows_clear(bpf, ROW_OF_PROCESS);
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
    table_for_each (struct target, target, &bpf->tasks[ROW_OF_PROCESS].targets)
        if (!target->cgroup)
            find_cgroup(bpf, target);
}

void perproc_find_changes(struct bpf *bpf, struct ending_rows *ending)
{
    if (!perproc_is_on(bpf))
        return;
    find_missing_cgroups(bpf);
    if (task_rows_take_misses(bpf, ROW_OF_PROCESS))
        bpf->targets->perproc_trouble = TROUBLE;
    task_rows_find_changes(bpf, ROW_OF_PROCESS, ending);
}

bool perproc_take_change(struct bpf *bpf)
{
    const struct task_change *change = task_rows_next_change(bpf, ROW_OF_PROCESS);

    if (!change)
        return false;

    struct target *target = task_rows_take_change(bpf, change, NULL);
    struct bpf_target *state = target->state;
    if (state->cgroup_id != change->info.cgroup) {
        state->cgroup_id = change->info.cgroup;
        cgroup_release(bpf->targets->cgroups, target->cgroup);
        target->cgroup = NULL;
        find_cgroup(bpf, target);
    }
    if (change->info.has_ended)
        task_rows_end(bpf, ROW_OF_PROCESS, change->row);
    return true;
}
