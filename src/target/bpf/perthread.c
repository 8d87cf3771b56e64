#include "target/bpf/perthread.h"

#define TROUBLE                                                                                              \
    "papi.perthread lacks some threads, as there were more than 16383 at once; attach threads:PID again to " \
    "count those that still run"
_Static_assert(THREAD_ROWS - 1 == 16383, "as the sentence says");
_Static_assert(WATCH_CHANGE_LIMIT >= 2 * WATCH_LIMIT, "all can end while as many begin");

/* A later watch of the same PID takes the place of an earlier one. */
static int list_with_changes(const struct bpf *bpf, const struct vec *changing)
{
    AUTO_FREE_ITEMS struct vec listed = {0};
    int error = 0;

    vec_for_each (const struct watch, watch, changing)
        if (error == 0)
            error = programs_set_watch_change(bpf->programs, (uint32_t)watch->pid,
                                              &(struct watch_change){watch->number, watch->is_due});
    if (error == 0)
        error = programs_list_processes(bpf->programs, &listed);
    vec_for_each (const struct watch, watch, changing)
        programs_set_watch_change(bpf->programs, (uint32_t)watch->pid, NULL);
    return error;
}

int perthread_apply(struct bpf *bpf, struct reason *why)
{
    AUTO_CLEAR struct vec changing = {0};

    vec_for_each (struct watch, watch, &bpf->targets->watches.all)
        if (watch->is_due || (watch->is_live && watch->asker == ASKER_NOBODY))
            vec_append(&changing, watch);
    if (changing.count == 0)
        return 0;
    bpf->programs->shared->has_watches = true;

    const int error = list_with_changes(bpf, &changing);
    vec_for_each (struct watch, watch, &changing) {
        if (watch->is_due)
            bpf->targets->watches.trouble = NULL;
        watch->is_live = watch->is_due;
    }
    /* Those that are running have their rows from now. */
    closing_close_all(bpf);
    return error < 0 ? reason_set(why, error, "the threads cannot be listed (%s)", strerror(-error)) : 0;
}

bool perthread_is_on(const struct bpf *bpf)
{
    return watches_count_live(&bpf->targets->watches) > 0;
}

void perthread_find_changes(struct bpf *bpf, struct ending_rows *ending)
{
    if (task_rows_take_misses(bpf, ROW_OF_THREAD))
        bpf->targets->watches.trouble = TROUBLE;
    task_rows_find_changes(bpf, ROW_OF_THREAD, ending);
}

bool perthread_take_change(struct bpf *bpf)
{
    const struct task_change *change = task_rows_next_change(bpf, ROW_OF_THREAD);

    if (!change)
        return false;
    task_rows_take_change(bpf, change,
                          watches_by_number(&bpf->targets->watches, (uint32_t)change->info.watch));
    if (change->info.has_ended)
        task_rows_end(bpf, ROW_OF_THREAD, change->row);
    return true;
}

void perthread_settle(struct bpf *bpf)
{
    struct targets *targets = bpf->targets;

    if (!bpf->programs->shared->has_watches)
        return;
    vec_for_each (struct watch, watch, &targets->watches.all) {
        targets->has_changed = targets->has_changed || (watch->is_live && watch->live_threads == 0);
        watch->is_live = watch->is_live && watch->live_threads > 0;
    }
    bpf->programs->shared->has_watches = targets->pools[POOL_THREAD].live_count > 0;
}

void perthread_stop(struct bpf *bpf)
{
    table_for_each (const struct target, target, &bpf->tasks[ROW_OF_THREAD].targets)
        task_rows_end(bpf, ROW_OF_THREAD, (uint32_t)target_index);
    task_rows_clear(bpf, ROW_OF_THREAD);
    bpf->targets->watches.trouble = NULL;
}
