#include "target/bpf/cgroups.h"

#include <sys/stat.h>

#include "sys/cgroup_walk.h"
#include "target/bpf/rollup.h"
#include "target/bpf/sums.h"
#include "target/rules.h"

_Static_assert(TARGET_ROWS - HOST_ROWS == DELEGATED_LIMIT, "a row for each delegated cgroup");

static int compare_ids(const void *a, const void *b)
{
    const uint64_t left = ((const struct cgroup *)a)->id;
    const uint64_t right = ((const struct cgroup *)b)->id;

    return COMPARE(left, right);
}

struct cgroup *bpf_cgroups_find(const struct bpf *bpf, uint64_t id)
{
    return tree_find(&bpf->cgroups_by_id, &(struct cgroup){.id = id}, compare_ids);
}

static void note_row(struct bpf *bpf, struct cgroup *cgroup, uint32_t row)
{
    cgroup->handle = (int)row;
    table_put(&bpf->cgroups, row, cgroup_use(cgroup));
    /* A listing may have found it just before its removal, while the record of its making was on the way. */
    tdelete(cgroup, &bpf->cgroups_by_id, compare_ids);
    tree_add(&bpf->cgroups_by_id, cgroup, compare_ids);
    rollup_forget(bpf);
}

/* The row comes before the listing, so that each child is either listed or seen by the programs. */
static int admit(void *context, struct cgroup *cgroup, int folder, const char *raw_part)
{
    struct bpf *bpf = context;
    const enum row_stock stock = cgroup->standing.is_delegated ? STOCK_DELEGATED : STOCK_HOST;
    const uint32_t row = cgroup->parent ? programs_take_target_row(bpf->programs, stock) : ROOT_ROW;
    struct stat status;

    if (row == NO_ROW)
        return stock == STOCK_HOST ? -ENOSPC : -EDQUOT;

    /* It is -EEXIST if the programs were first, and then their record is on the way. */
    const int error = programs_add_key(bpf->programs, cgroup->id, row);
    if (error < 0) {
        if (cgroup->parent)
            programs_free_row(bpf->programs, stock, row);
        return error;
    }
    note_row(bpf, cgroup, row);
    if (!cgroup->parent)
        return 0;

    const bool is_known = fstatat(folder, raw_part, &status, 0) == 0;
    const bool is_gone = is_known ? status.st_ino != cgroup->id : errno == ENOENT;
    /* If it is still there, the programs will tell of its removal. */
    if (is_gone && programs_remove_key(bpf->programs, cgroup->id))
        vec_append(&bpf->unannounced, ALLOC(struct record, RECORD_CGROUP_REMOVED, row, cgroup->id, 0, 0));
    /* A folder has a link for each folder in it, and two more. */
    if (is_known && status.st_nlink == 2)
        cgroup->listed_in = bpf->targets->cgroups->search;
    return 0;
}

/* A row is all that a cgroup needs, and it stays until the record of its removal. */
static int watch(UNUSED void *context, UNUSED struct cgroup *cgroup, UNUSED int folder)
{
    return 0;
}

static void forget(UNUSED void *context, UNUSED struct cgroup *cgroup)
{
}

int bpf_cgroups_open(struct bpf *bpf, struct reason *why)
{
    static const struct cgroup_source source = {
        .has_all = true, .admit = admit, .watch = watch, .forget = forget};
    struct targets *targets = bpf->targets;

    if (targets->cgroups)
        return 0;
    __atomic_store_n(&bpf->programs->shared->follows_cgroups, true, __ATOMIC_SEQ_CST);
    targets->of_cgroups = &bpf->attribution;
    return cgroup_walk_open(&targets->cgroups, &source, bpf, rules_listener(targets), why);
}

static void release_removed(struct bpf *bpf, struct vec *removed)
{
    vec_for_each (struct cgroup, cgroup, removed) {
        if (bpf_cgroups_find(bpf, cgroup->id) == cgroup)
            tdelete(cgroup, &bpf->cgroups_by_id, compare_ids);
        cgroup_release(bpf->targets->cgroups, cgroup);
    }
    vec_clear(removed);
}

void bpf_cgroups_close(struct bpf *bpf)
{
    struct targets *targets = bpf->targets;

    tree_clear(&bpf->cgroups_by_id);
    release_removed(bpf, &bpf->removed_cgroups[0]);
    release_removed(bpf, &bpf->removed_cgroups[1]);
    table_for_each (struct cgroup, cgroup, &bpf->cgroups)
        cgroup_release(targets->cgroups, cgroup);
    table_clear(&bpf->cgroups);
    vec_free_items(&bpf->unannounced);
    rollup_forget(bpf);
    if (targets->cgroups && targets->of_cgroups == &bpf->attribution) {
        cgroup_walk_close(targets->cgroups);
        targets->cgroups = NULL;
    }
}

void bpf_cgroups_take_records(struct bpf *bpf, struct vec *records)
{
    programs_take_records(bpf->programs, records);
    vec_append_all(records, &bpf->unannounced);
    vec_clear(&bpf->unannounced);

    release_removed(bpf, &bpf->removed_cgroups[1]);
    bpf->removed_cgroups[1] = bpf->removed_cgroups[0];
    bpf->removed_cgroups[0] = (struct vec){0};
}

void bpf_cgroups_add(struct bpf *bpf, const struct record *record)
{
    struct cgroup_tree *tree = bpf->targets->cgroups;
    struct cgroup *parent = bpf_cgroups_find(bpf, record->parent);

    if (!parent || parent->is_gone)
        return;

    struct cgroup *cgroup = cgroup_new(tree, parent, record_name(record), record->id,
                                       STOCK_OF_TARGET_ROW(record->row) == STOCK_DELEGATED);
    cgroup->is_new = true;
    cgroup->made_at = bpf->charging_since > 0 && record->time >= bpf->charging_since ? record->time : 0;
    cgroup->listed_in = tree->search;
    note_row(bpf, cgroup, record->row);
    cgroup_tree_insert(tree, cgroup);
    cgroup_tree_match(tree, cgroup);
}

void bpf_cgroups_remove(struct bpf *bpf, const struct record *record)
{
    struct cgroup *cgroup = table_get(&bpf->cgroups, record->row);
    struct target *own = cgroup ? cgroup->target : NULL;
    AUTO_CLEAR struct vec targets = {0};

    if (record->row <= ROOT_ROW)
        return;
    for (const struct cgroup *above = cgroup; above; above = above->parent)
        if (above->target)
            vec_append(&targets, above->target);
    sums_report_row(bpf, ROW_OF_TARGET, record->row, &targets);
    programs_free_row(bpf->programs, STOCK_OF_TARGET_ROW(record->row), record->row);
    if (!cgroup)
        return;

    cgroup->handle = -1;
    table_put(&bpf->cgroups, record->row, NULL);
    vec_append(&bpf->removed_cgroups[0], cgroup);
    rollup_forget(bpf);
    cgroup_tree_remove(bpf->targets->cgroups, cgroup);
    if (own)
        target_backdate_end(own, record->time);
}

void bpf_cgroups_take_misses(struct bpf *bpf)
{
    struct targets *targets = bpf->targets;

    if (targets->cgroups && cgroup_walk_is_done(targets->cgroups))
        bpf->programs->shared->has_listed_cgroups = true;
    for (enum row_stock stock = STOCK_HOST; stock <= STOCK_DELEGATED && targets->cgroups; stock++) {
        const uint64_t missed = bpf->programs->shared->cgroups_missed[stock];

        if (missed == bpf->cgroups_missed[stock])
            continue;
        targets->missed += missed - bpf->cgroups_missed[stock];
        bpf->cgroups_missed[stock] = missed;
        if (stock == STOCK_HOST)
            targets->cgroups->error = -ENOSPC;
        else
            targets->cgroups->lacks_delegated = true;
    }
}
