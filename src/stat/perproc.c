#include "stat/perproc.h"

#include "backend/bpf_blocks.h"
#include "backend/bpf_cgroups.h"

struct change {
    uint32_t row;
    struct process_info info;
};

static int compare_pids(const void *a, const void *b)
{
    return ((const struct target *)a)->id - ((const struct target *)b)->id;
}

int perproc_start(struct perproc *perproc, struct bpf *bpf, struct reason *why)
{
    struct shared *shared = bpf->programs->shared;
    AUTO_FREE_ITEMS struct vec listed = {0};

    if (!perproc->is_on) {
        programs_free_process_rows(bpf->programs);
        perproc->changes_seen = shared->process_changes;
        perproc->misses_seen = shared->processes_missed;
        __atomic_store_n(&shared->epoch, ++perproc->last_epoch, __ATOMIC_SEQ_CST);
    }

    const int error = programs_list_processes(bpf->programs, &listed);
    if (error < 0) {
        shared->epoch = perproc->is_on ? shared->epoch : 0;
        return reason_set(why, error, "the processes cannot be listed (%s)", strerror(-error));
    }
    perproc->lacks_some = false;
    vec_for_each (const struct listed_process, process, &listed) {
        perproc->missed += process->lacks_row && !perproc->is_on;
        perproc->lacks_some = perproc->lacks_some || process->lacks_row;
    }
    perproc->is_on = true;
    return 0;
}

static void free_entry(struct perproc *perproc, struct perproc_entry *entry)
{
    if (!entry->target.is_hidden)
        tdelete(entry, &perproc->by_pid, compare_pids);
    perproc->version++;
    free(entry->cgroup);
    target_free(&entry->target);
}

static uint32_t count_used_rows(const struct bpf *bpf)
{
    return (uint32_t)MIN(bpf->programs->shared->first_unused_row[ROW_OF_PROCESS], PROCESS_ROWS);
}

void perproc_stop(struct perproc *perproc, struct bpf *bpf)
{
    if (!perproc->is_on)
        return;
    bpf->programs->shared->epoch = 0;
    bpf_blocks_close_intervals(bpf);
    for (uint32_t row = 0; row < count_used_rows(bpf); row++)
        bpf_blocks_take_row(bpf, ROW_OF_PROCESS, row, &(struct vec){0});
    table_for_each (struct perproc_entry, entry, &perproc->live)
        free_entry(perproc, entry);
    vec_for_each (struct perproc_entry, entry, &perproc->exited)
        free_entry(perproc, entry);
    table_clear(&perproc->live);
    vec_clear(&perproc->exited);
    perproc->is_on = perproc->lacks_some = false;
}

bool perproc_find_news(struct perproc *perproc, const struct bpf *bpf, struct vec *change)
{
    const struct shared *shared = bpf->programs->shared;
    const uint64_t changes = __atomic_load_n(&shared->process_changes, __ATOMIC_ACQUIRE);
    const uint64_t misses = shared->processes_missed;
    bool has_ended = false;

    if (!perproc->is_on)
        return false;
    perproc->lacks_some = perproc->lacks_some || misses > perproc->misses_seen;
    perproc->missed += misses - perproc->misses_seen;
    perproc->misses_seen = misses;

    const uint32_t end = changes == perproc->changes_seen ? 0 : count_used_rows(bpf);
    perproc->changes_seen = changes;
    for (uint32_t row = 0; row < end; row++) {
        const struct process_info *info = &bpf->programs->processes[row];
        const struct perproc_entry *entry = table_get(&perproc->live, row);
        const uint32_t version = __atomic_load_n(&info->version, __ATOMIC_ACQUIRE);

        if (version == (entry ? entry->version : 0))
            continue;

        struct change *copy = ALLOC(struct change, row, *info);
        copy->info.version = version;
        copy->info.command[COMMAND_BYTES - 1] = '\0';
        /* The row is the programs' until they have published that it ended. */
        copy->info.has_ended = copy->info.has_ended != 0 && copy->info.has_ended == version;
        has_ended = has_ended || copy->info.has_ended;
        vec_append(change, copy);
    }
    return has_ended;
}

/* Of two with one PID, the later is shown. */
static struct perproc_entry *add_entry(struct perproc *perproc, const struct change *change)
{
    struct perproc_entry *entry = ALLOC(struct perproc_entry, .serial = change->info.serial);

    entry->target = (struct target){.kind = TARGET_PERPROC,
                                    .id = (int)change->info.pid,
                                    .uses_bpf = true,
                                    .is_live = true,
                                    .has_room = true};

    struct perproc_entry *other = tree_find(&perproc->by_pid, entry, compare_pids);
    if (other && other->serial < entry->serial) {
        other->target.is_hidden = true;
        tdelete(other, &perproc->by_pid, compare_pids);
    }
    entry->target.is_hidden = tree_add(&perproc->by_pid, entry, compare_pids) != entry;
    return table_put(&perproc->live, change->row, entry);
}

static void follow_cgroup(struct perproc_entry *entry, const struct bpf *bpf, uint64_t id)
{
    if (entry->target.inode == id)
        return;

    const struct bpf_cgroup *cgroup = bpf_cgroups_find(bpf, id);
    entry->target.inode = id;
    free(entry->cgroup);
    entry->cgroup = cgroup && cgroup->name ? alloc_text(cgroup->name) : NULL;
}

void perproc_take_changes(struct perproc *perproc, struct bpf *bpf, const struct vec *change,
                          struct ending ending)
{
    vec_for_each (const struct change, item, change) {
        struct perproc_entry *entry = table_get(&perproc->live, item->row);

        if (!entry)
            entry = add_entry(perproc, item);
        entry->version = item->info.version;
        perproc->version += target_rename(&entry->target, item->info.command);
        follow_cgroup(entry, bpf, item->info.cgroup);
        if (!item->info.has_ended)
            continue;

        bpf_blocks_take_row(bpf, ROW_OF_PROCESS, item->row, &VEC_OF(entry));
        bpf->programs->processes[item->row] = (struct process_info){0};
        programs_free_row(bpf->programs, ROW_OF_PROCESS, item->row);
        target_end(&entry->target, ending);
        table_put(&perproc->live, item->row, NULL);
        vec_append(&perproc->exited, entry);
    }
}

void perproc_read(struct perproc *perproc, struct bpf *bpf)
{
    if (!perproc->is_on || perproc->read_in == bpf->env->generation)
        return;
    perproc->read_in = bpf->env->generation;
    bpf_blocks_refresh(bpf);
    table_for_each (const struct perproc_entry, entry, &perproc->live)
        bpf_blocks_take_row(bpf, ROW_OF_PROCESS, (uint32_t)entry_index, &VEC_OF(entry));
}

uint64_t perproc_expire(struct perproc *perproc, uint64_t now)
{
    struct vec *exited = &perproc->exited;
    size_t gone = 0;

    for (; gone < exited->count; gone++) {
        struct perproc_entry *oldest = exited->items[gone];
        const bool is_due = oldest->target.ended_at + TARGET_LINGER <= now || oldest->target.is_hidden;

        if (!is_due && exited->count - gone <= EXITED_LIMIT)
            break;
        perproc->missed += !is_due;
        free_entry(perproc, oldest);
    }
    exited->count -= gone;
    if (exited->count == 0)
        return NEVER;
    memmove(exited->items, exited->items + gone, gone > 0 ? exited->count * sizeof(*exited->items) : 0);
    /* A little late, so that one wake-up serves many. */
    return ((const struct target *)exited->items[0])->ended_at + TARGET_LINGER + SECOND;
}

static void append_in_order(const void *node, VISIT visit, void *targets)
{
    if (visit == postorder || visit == leaf)
        vec_append(targets, *(void *const *)node);
}

void perproc_list(const struct perproc *perproc, struct vec *targets)
{
    twalk_r(perproc->by_pid, append_in_order, targets);
}
