#include "backend/bpf_cgroups.h"

#include <limits.h>
#include <sys/stat.h>

#include "backend/bpf_blocks.h"

static int compare_ids(const void *a, const void *b)
{
    const uint64_t left = ((const struct bpf_cgroup *)a)->id;
    const uint64_t right = ((const struct bpf_cgroup *)b)->id;

    return (left > right) - (left < right);
}

struct bpf_cgroup *bpf_cgroups_find(const struct bpf *bpf, uint64_t id)
{
    return tree_find(&bpf->cgroups_by_id, &(struct bpf_cgroup){.id = id}, compare_ids);
}

static struct bpf_cgroup *add(struct bpf *bpf, uint64_t id, uint32_t row, struct bpf_cgroup *parent,
                              const char *raw_part)
{
    AUTO_FREE char *part = escape_text(raw_part, "");
    struct bpf_cgroup *cgroup = ALLOC(struct bpf_cgroup, .id = id, .row = row, .parent = parent);

    /* Any user who owns a cgroup can nest them without end. Nothing is attached that deep. */
    if (!parent || (parent->name && strlen(parent->name) + strlen(part) < 3 * (size_t)PATH_MAX))
        cgroup->name = alloc_format("%s/%s", parent && parent->parent ? parent->name : "", part);
    else if (!parent->name)
        cgroup->parent = parent->parent;
    if (cgroup->parent)
        cgroup->parent->children++;
    /* A scan may have found it just before it was removed, while the record of its making was on the way. */
    tdelete(cgroup, &bpf->cgroups_by_id, compare_ids);
    tree_add(&bpf->cgroups_by_id, cgroup, compare_ids);
    return table_put(&bpf->cgroups, row, cgroup);
}

struct bpf_cgroup *bpf_cgroups_add(struct bpf *bpf, const struct record *record)
{
    struct bpf_cgroup *parent = bpf_cgroups_find(bpf, record->parent);

    return parent ? add(bpf, record->id, record->row, parent, record_name(record)) : NULL;
}

static void take_rows(const struct bpf *bpf, const struct bpf_cgroup *cgroup, struct vec *owners)
{
    owners->count = 0;
    for (const struct bpf_cgroup *above = cgroup; above; above = above->parent)
        if (above->owner)
            vec_append(owners, above->owner);
    for (uint32_t i = 0; i < (cgroup->parent ? 1 : ROOT_ROWS); i++)
        bpf_blocks_take_row(bpf, ROW_OF_TARGET, cgroup->row + i, owners);
}

/* They are gone too, and their records are late. */
static void hand_up_children(const struct bpf *bpf, const struct bpf_cgroup *cgroup)
{
    table_for_each (struct bpf_cgroup, child, &bpf->cgroups)
        if (child->parent == cgroup)
            child->parent = cgroup->parent;
    cgroup->parent->children += cgroup->children;
}

struct bpf_cgroup *bpf_cgroups_remove(struct bpf *bpf, const struct record *record)
{
    struct bpf_cgroup *cgroup = table_get(&bpf->cgroups, record->row);
    AUTO_CLEAR struct vec owners = {0};

    if (!cgroup || !cgroup->parent)
        return NULL;
    take_rows(bpf, cgroup, &owners);
    programs_free_row(bpf->programs, ROW_OF_TARGET, cgroup->row);
    if (cgroup->children > 0)
        hand_up_children(bpf, cgroup);
    cgroup->parent->children--;
    table_put(&bpf->cgroups, cgroup->row, NULL);
    vec_append(&bpf->removed_cgroups[0], cgroup);
    return cgroup;
}

static void free_cgroup(struct bpf_cgroup *cgroup)
{
    free(cgroup->name);
    free(cgroup);
}

void bpf_cgroups_take_records(struct bpf *bpf, struct vec *records)
{
    programs_take_records(bpf->programs, records);
    vec_append_all(records, &bpf->unannounced);
    vec_clear(&bpf->unannounced);

    vec_for_each (struct bpf_cgroup, cgroup, &bpf->removed_cgroups[1]) {
        if (bpf_cgroups_find(bpf, cgroup->id) == cgroup)
            tdelete(cgroup, &bpf->cgroups_by_id, compare_ids);
        free_cgroup(cgroup);
    }
    vec_clear(&bpf->removed_cgroups[1]);
    bpf->removed_cgroups[1] = bpf->removed_cgroups[0];
    bpf->removed_cgroups[0] = (struct vec){0};
}

/* Returns -ENOSPC, or leaves *found NULL if the cgroup is gone or the programs were first. */
static int give_row(struct bpf *bpf, const char *path, struct stat *status, struct bpf_cgroup *parent,
                    struct bpf_cgroup **found)
{
    const uint64_t id = status->st_ino;
    const uint32_t row = parent ? programs_take_target_row(bpf->programs) : FIRST_ROOT_ROW;

    if (row == NO_ROW)
        return -ENOSPC;

    const int error = programs_add_key(bpf->programs, id, row);
    if (error < 0) {
        if (parent)
            programs_free_row(bpf->programs, ROW_OF_TARGET, row);
        return error == -EEXIST ? 0 : -ENOSPC;
    }

    struct bpf_cgroup *cgroup = add(bpf, id, row, parent, parent ? strrchr(path, '/') + 1 : "");
    /* If it is still there, the programs will tell of its removal. */
    if (stat(path, status) == 0 ? status->st_ino == id : errno != ENOENT) {
        *found = cgroup;
        return 0;
    }
    /* A child may have got a row meanwhile. Its records come first, and then this one's. */
    if (programs_remove_key(bpf->programs, id))
        vec_append(&bpf->unannounced, ALLOC(struct record, RECORD_CGROUP_REMOVED, row, id, 0, 0));
    return 0;
}

/* Whether another try would find nothing more. */
static bool is_settled(int error)
{
    return error == 0 || error == -ENOENT || error == -EACCES || error == -ENAMETOOLONG;
}

/* The row comes before the listing, so that each child is either listed or seen by the programs. */
static bool scan(struct bpf *bpf, const char *path, struct bpf_cgroup *parent)
{
    AUTO_FREE_ITEMS struct vec children = {0};
    struct stat status;
    bool all_fit = true;

    if (stat(path, &status) < 0)
        return is_settled(-errno);

    struct bpf_cgroup *cgroup = bpf_cgroups_find(bpf, status.st_ino);
    if (!cgroup && give_row(bpf, path, &status, parent, &cgroup) < 0)
        return false;
    /* A folder has a link for each folder in it, and two more. */
    if (cgroup && status.st_nlink != 2)
        all_fit = is_settled(file_list_folders(path, &children));
    vec_for_each (const char, child, &children) {
        AUTO_FREE char *child_path = alloc_format("%s/%s", path, child);

        all_fit = scan(bpf, child_path, cgroup) && all_fit;
    }
    return all_fit;
}

void bpf_cgroups_scan(struct bpf *bpf, const char *root)
{
    if (bpf->programs->shared->follows_cgroups && !bpf->lacks_cgroups)
        return;
    __atomic_store_n(&bpf->programs->shared->follows_cgroups, true, __ATOMIC_SEQ_CST);
    bpf->lacks_cgroups = !scan(bpf, root, NULL);
}

void bpf_cgroups_read(struct bpf *bpf)
{
    AUTO_CLEAR struct vec owners = {0};

    if (bpf->cgroups_read_in == bpf->env->generation)
        return;
    bpf->cgroups_read_in = bpf->env->generation;
    bpf_blocks_refresh(bpf);
    table_for_each (const struct bpf_cgroup, cgroup, &bpf->cgroups)
        take_rows(bpf, cgroup, &owners);
}

void bpf_cgroups_clear(struct bpf *bpf)
{
    tree_clear(&bpf->cgroups_by_id);
    vec_append_all(&bpf->removed_cgroups[0], &bpf->removed_cgroups[1]);
    vec_for_each (struct bpf_cgroup, cgroup, &bpf->removed_cgroups[0])
        free_cgroup(cgroup);
    table_for_each (struct bpf_cgroup, cgroup, &bpf->cgroups)
        free_cgroup(cgroup);
    table_clear(&bpf->cgroups);
    vec_clear(&bpf->removed_cgroups[0]);
    vec_clear(&bpf->removed_cgroups[1]);
    vec_free_items(&bpf->unannounced);
}
