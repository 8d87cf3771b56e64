#include "target/bpf/attribution.h"

#include <malloc.h>

#include "backend/sets.h"
#include "backend/snapshots.h"
#include "target/bpf/blocks.h"
#include "target/bpf/cgroups.h"
#include "target/bpf/lineages.h"
#include "target/bpf/perproc.h"
#include "target/bpf/perthread.h"
#include "target/bpf/rollup.h"

#define LOST                                                                                                 \
    "a descendant was not counted, as BPF follows at most 65536 processes; attach it again, or attach its "  \
    "cgroup"
_Static_assert(FOLLOWED_LIMIT == 65536, "as the sentence says");

enum {
    /* Of a batch, between two looks at the clock. */
    TAKEN_AT_ONCE = 16,
};

static struct bpf *bpf_of(const struct target *target)
{
    return (struct bpf *)target->attribution;
}

static enum row_kind row_kind_of(const struct target *target)
{
    return target->kind == TARGET_PERPROC  ? ROW_OF_PROCESS
           : target->kind == TARGET_THREAD ? ROW_OF_THREAD
                                           : ROW_OF_TARGET;
}

static int take_groups(struct group_reader *reader, int cpu, const struct vec *groups, struct reason *why)
{
    return bpf_blocks_take_groups((struct bpf *)((char *)reader - offsetof(struct bpf, reader)), cpu, groups,
                                  why);
}

int bpf_attribution_load(struct attribution *attribution, struct reason *why)
{
    struct bpf *bpf = (struct bpf *)attribution;
    const int error = bpf->programs ? 0 : programs_load(&bpf->programs, why);

    if (error < 0)
        return error;
    attribution->wake_fd = bpf->programs->records_fd;
    bpf->reader = (struct group_reader){bpf->programs->needs_clocks, take_groups};
    bpf->env->reader = &bpf->reader;
    snapshots_set_follower(bpf->env, bpf->programs->command_fd);
    return 0;
}

bool bpf_attribution_needs_clocks(const struct attribution *attribution)
{
    return ((const struct bpf *)attribution)->reader.needs_clocks;
}

static void unload(struct bpf *bpf)
{
    struct targets *targets = bpf->targets;

    perthread_stop(bpf);
    bpf_lineages_clear(bpf);
    bpf_cgroups_close(bpf);
    bpf_blocks_clear(bpf);
    vec_free_items(&bpf->records);
    table_free_items(&bpf->read_in);
    /* The machine's groups can then do without their clocks, and perhaps without snapshots. */
    if (bpf->programs->needs_clocks)
        sets_mark(targets->machine);
    targets->has_changed = true;
    snapshots_set_follower(bpf->env, -1);
    programs_unload(bpf->programs);
    *bpf = (struct bpf){
        .attribution = bpf->attribution, .reader = bpf->reader, .targets = targets, .env = targets->env};
    bpf->attribution.wake_fd = -1;
    bpf->env->reader = NULL;
    /* The entries of thousands of processes lay between blocks that stay. */
    malloc_trim(0);
}

static int prepare(struct attribution *attribution, enum target_kind kind, struct reason *why)
{
    struct bpf *bpf = (struct bpf *)attribution;

    if (kind == TARGET_PROCESS)
        return 0;
    if (kind == TARGET_THREAD)
        return perthread_apply(bpf, why);

    /* Processes need the cgroups only for their labels. */
    const int error = bpf_cgroups_open(bpf, why);
    return kind == TARGET_PERPROC ? perproc_start(bpf, why) : error;
}

static int attach(struct attribution *attribution, const struct vec *processes, struct reason *why)
{
    struct bpf *bpf = (struct bpf *)attribution;
    AUTO_CLEAR struct vec joining = {0};

    /* What was counted before is not theirs. */
    bpf->env->generation++;
    bpf_lineages_read(bpf);
    vec_for_each (struct target, target, processes) {
        if (!target->state)
            target->state = alloc_array(1, sizeof(struct bpf_target));
        if (target->is_live && !((const struct bpf_target *)target->state)->is_lost)
            continue;
        if (target->is_live) {
            bpf_lineages_leave(bpf, target);
            target_note_gap(target);
        }
        vec_append(&joining, target);
    }
    return joining.count > 0 ? bpf_lineages_join(bpf, &joining, why) : 0;
}

static void begin(struct target *target)
{
    struct bpf *bpf = bpf_of(target);
    struct bpf_target *state = target->state;

    if (target->kind == TARGET_PROCESS) {
        bpf->live_processes += !state->is_counted;
        *state = (struct bpf_target){.is_counted = true};
    } else if (target->kind == TARGET_CGROUP) {
        rollup_forget(bpf);
        if (target->start == START_UNKNOWN)
            target_check_start(target, bpf->targets->cgroups->folder);
    }
}

static void flush(struct attribution *attribution)
{
    struct bpf *bpf = (struct bpf *)attribution;

    bpf->env->generation++;
    rollup_read(bpf, NULL);
}

static void discard(struct attribution *attribution)
{
    bpf_blocks_discard((struct bpf *)attribution);
}

/* The rows of the other kinds have been taken by then. */
static void finish(struct target *target)
{
    if (target->kind == TARGET_PROCESS)
        bpf_lineages_leave(bpf_of(target), target);
}

static void end(struct target *target)
{
    if (target->kind == TARGET_PROCESS) {
        bpf_of(target)->live_processes--;
        ((struct bpf_target *)target->state)->is_counted = false;
    } else if (target->kind == TARGET_CGROUP) {
        rollup_forget(bpf_of(target));
    }
}

static bool release(struct target *target)
{
    free(target->state);
    target->state = NULL;
    return true;
}

static void destroy(struct attribution *attribution)
{
    free(attribution);
}

static const char *trouble(const struct target *target)
{
    return target->kind == TARGET_PROCESS && ((const struct bpf_target *)target->state)->is_lost ? LOST
                                                                                                 : NULL;
}

static int check(const struct target *target, const struct evsel *evsel, struct reason *why)
{
    if (trouble(target))
        return reason_set(why, -ENOSPC, "%s", trouble(target));
    return bpf_blocks_check(bpf_of(target), row_kind_of(target), evsel, why);
}

/* Only a read of the machine's counters shows that a CPU's have stopped. */
static int read_machine(const struct bpf *bpf, const struct evsel *evsel, struct reason *why)
{
    const struct host *host = bpf->env->host;

    cpu_list_for_each (cpu, host_online(host)) {
        const int error =
            event_covers(evsel->event, host, cpu) ? sets_read(bpf->targets->machine, cpu, evsel, why) : 0;

        if (error < 0)
            return error;
    }
    return 0;
}

static int check_closed(const struct bpf *bpf, struct reason *why)
{
    if (bpf->close_error < 0)
        return reason_set(why, bpf->close_error, "BPF cannot read the counters (%s)",
                          strerror(-bpf->close_error));
    return 0;
}

/* It is done once for all targets of a kind. */
static int read_target(struct target *target, const struct evsel *evsel, struct reason *why)
{
    struct bpf *bpf = bpf_of(target);

    if (!target->is_live)
        return 0;

    uint64_t *read_in = table_get(&bpf->read_in, evsel->slot);
    if (!read_in)
        read_in =
            table_put(&bpf->read_in, evsel->slot, alloc_array(COUNT_OF(bpf->all_read_in), sizeof(*read_in)));
    if (read_in[target->kind] == bpf->env->generation && !trouble(target))
        return 0;

    int error = read_machine(bpf, evsel, why);
    if (error < 0)
        return error;
    error = check(target, evsel, why);
    if (error < 0)
        return error;

    if (target->kind == TARGET_CGROUP)
        rollup_read(bpf, evsel);
    else if (target->kind == TARGET_PROCESS)
        bpf_lineages_read(bpf);
    else
        task_rows_read(bpf, row_kind_of(target), evsel);
    read_in[target->kind] = bpf->close_error < 0 ? 0 : bpf->env->generation;
    return check_closed(bpf, why);
}

/* It takes only the rows of the events that take turns, as no other can be waiting for one. */
static bool reads_all(struct target *target)
{
    struct bpf *bpf = bpf_of(target);
    struct reason why;

    if (!target->is_live || trouble(target))
        return !target->is_live;
    if (bpf->all_read_in[target->kind] == bpf->env->generation)
        return true;
    vec_for_each (const struct evsel, evsel, &bpf->targets->evlist->evsels) {
        if (evsel->counting_since == 0 || !event_follows_tasks(evsel->event))
            continue;
        if (evsel_takes_turns(evsel) ? read_target(target, evsel, &why) < 0
                                     : read_machine(bpf, evsel, &why) < 0 || check(target, evsel, &why) < 0)
            return false;
    }
    closing_refresh(bpf);
    bpf->all_read_in[target->kind] = bpf->close_error < 0 ? 0 : bpf->env->generation;
    return bpf->close_error == 0;
}

static const char *explain_waiting(UNUSED const struct target *target)
{
    return NULL;
}

static owner_id owner(const struct target *target)
{
    struct bpf *bpf = bpf_of(target);

    if (!target->is_live || target->kind == TARGET_CGROUP)
        return OWNER_UNSEEN;
    if (target->kind == TARGET_PROCESS) {
        bpf_lineages_read(bpf);
        return target->owner;
    }
    return __atomic_load_n(
        &bpf->programs->tasks[row_kind_of(target)][((const struct bpf_target *)target->state)->row].owner,
        __ATOMIC_SEQ_CST);
}

static void take_lost_lineages(struct bpf *bpf)
{
    const uint64_t count = bpf->programs->shared->lineages_lost;
    AUTO_CLEAR struct vec lost = {0};

    if (count == bpf->lineages_lost)
        return;
    bpf->targets->missed += count - bpf->lineages_lost;
    bpf->lineages_lost = count;
    bpf_lineages_list_lost(bpf, &lost);
    vec_for_each (struct target, target, &lost)
        ((struct bpf_target *)target->state)->is_lost = true;
}

static void begin_batch(struct bpf *bpf)
{
    struct ending_rows ending = {0};

    /* The processes come first, so that the records have all the cgroups that they are in. */
    perproc_find_changes(bpf, &ending);
    perthread_find_changes(bpf, &ending);
    bpf_cgroups_take_records(bpf, &bpf->records);
    vec_for_each (const struct record, record, &bpf->records)
        if (record->type == RECORD_CGROUP_REMOVED && record->row > ROOT_ROW)
            closing_add_row(&ending, ROW_OF_TARGET, record->row);
    closing_close_some(bpf, &ending);
    bpf_cgroups_take_misses(bpf);
    take_lost_lineages(bpf);
}

static void take_record(struct bpf *bpf, const struct record *record)
{
    if (record->type == RECORD_CGROUP_MADE) {
        bpf_cgroups_add(bpf, record);
    } else if (record->type == RECORD_CGROUP_REMOVED) {
        bpf_cgroups_remove(bpf, record);
    } else if (record->type == RECORD_PROCESS_RENAMED) {
        struct target *target = targets_find(bpf->targets, TARGET_PROCESS, (int)record->id);

        if (target && target->attribution == &bpf->attribution)
            target_rename(target, record_name(record));
    }
}

/* Returns false at the end of the batch. */
static bool take_next(struct bpf *bpf)
{
    if (bpf->next_record < bpf->records.count) {
        take_record(bpf, bpf->records.items[bpf->next_record++]);
        return true;
    }
    vec_free_items(&bpf->records);
    bpf->next_record = 0;
    return perproc_take_change(bpf) || perthread_take_change(bpf);
}

static bool is_in_batch(const struct bpf *bpf)
{
    return bpf->records.count + bpf->tasks[ROW_OF_PROCESS].changes.count +
               bpf->tasks[ROW_OF_THREAD].changes.count >
           0;
}

static bool follow(struct attribution *attribution)
{
    struct bpf *bpf = (struct bpf *)attribution;

    if (!bpf->programs)
        return false;
    /* What is left of the last batch, and then all that has happened until now. */
    for (bool is_fresh = false; !is_fresh;) {
        is_fresh = !is_in_batch(bpf);
        if (is_fresh)
            begin_batch(bpf);
        for (size_t taken = 1; take_next(bpf); taken++)
            if (taken % TAKEN_AT_ONCE == 0 && !backend_has_time(bpf->env))
                return true;
    }
    perthread_settle(bpf);
    return false;
}

/* A block's rows must be empty before it counts other events. Those that have no owner yet are in a batch. */
static void reuse_blocks(struct bpf *bpf)
{
    if (!bpf_blocks_have_retired(bpf) || follow(&bpf->attribution))
        return;
    flush(&bpf->attribution);
    bpf_lineages_read(bpf);
    task_rows_read(bpf, ROW_OF_PROCESS, NULL);
    task_rows_read(bpf, ROW_OF_THREAD, NULL);
    bpf_blocks_reuse_retired(bpf);
}

static void trim(struct attribution *attribution)
{
    struct bpf *bpf = (struct bpf *)attribution;
    const struct targets *targets = bpf->targets;

    if (!bpf->programs)
        return;
    if (perproc_is_on(bpf) && targets->perproc_asker == ASKER_NOBODY)
        perproc_stop(bpf);
    perthread_apply(bpf, &(struct reason){""});
    attribution->has_processes = bpf->live_processes > 0;
    attribution->has_cgroups = targets->rules.all.count > 0;
    if (attribution->has_processes || attribution->has_cgroups || perproc_is_on(bpf) ||
        perthread_is_on(bpf)) {
        bpf_lineages_trim(bpf);
        reuse_blocks(bpf);
    } else {
        /* The last records may have the last name of a process. */
        follow(attribution);
        unload(bpf);
    }
}

/* The programs tell of all that it needs. */
static int survey(UNUSED struct attribution *attribution, UNUSED struct reason *why)
{
    return 0;
}

static void plan(struct attribution *attribution, UNUSED uint64_t version)
{
    struct bpf *bpf = (struct bpf *)attribution;

    if (!bpf->programs)
        return;
    if (bpf->programs->shared->charges_cgroups != attribution->has_cgroups) {
        bpf->programs->shared->charges_cgroups = attribution->has_cgroups;
        bpf->charging_since = 0;
        closing_close_all(bpf);
    }
    bpf->kinds = (unsigned int)(attribution->has_cgroups || attribution->has_processes) << ROW_OF_TARGET |
                 (unsigned int)perproc_is_on(bpf) << ROW_OF_PROCESS |
                 (unsigned int)perthread_is_on(bpf) << ROW_OF_THREAD;
    /* An update of the machine's sets hands their counters over. */
    if (!bpf_blocks_serve_all(bpf))
        sets_mark(bpf->targets->machine);
}

/* It opens no counter, so it has no sets, no groups and no cost. */
static void list_sets(UNUSED struct attribution *attribution, UNUSED struct vec *all)
{
}

static bool split_stalled(UNUSED struct attribution *attribution, UNUSED uint64_t patience)
{
    return false;
}

static size_t cost_of(UNUSED const struct target *target, UNUSED const struct evlist *evlist,
                      UNUSED struct cost cost)
{
    return 0;
}

static bool settle(struct attribution *attribution)
{
    struct bpf *bpf = (struct bpf *)attribution;

    if (bpf->programs && bpf->programs->shared->charges_cgroups && bpf->charging_since == 0)
        bpf->charging_since = clock_now();
    return false;
}

static struct overhead overhead(const struct attribution *attribution)
{
    return (struct overhead){((const struct bpf *)attribution)->programs ? PROGRAMS_DESCRIPTORS : 0, 0};
}

struct attribution *bpf_attribution_new(struct targets *targets)
{
    static const struct attribution_ops ops = {
        prepare, attach,    begin,       flush,         discard, finish,          end,   release, trim,
        destroy, check,     read_target, reads_all,     trouble, explain_waiting, owner, follow,  survey,
        plan,    list_sets, settle,      split_stalled, cost_of, overhead};
    struct bpf *bpf = ALLOC(struct bpf, .attribution = {&ops, targets, -1, false, false}, .targets = targets,
                            .env = targets->env);

    return &bpf->attribution;
}
