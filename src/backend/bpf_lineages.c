#include "backend/bpf_lineages.h"

#include "backend/bpf_blocks.h"

enum {
    /* A process that forks before it has its lineage leaves a child for the next pass. */
    PASS_LIMIT = 20,
    /* A single listing can miss both a parent that exits and its child. */
    PASSES_TO_BE_EMPTY = 2,
};

struct lineage {
    uint32_t number; /* never used again, as processes keep it when the lineage ends */
    uint32_t row;
    struct vec owners;
    unsigned int passes_unseen;
};

struct join {
    struct bpf *bpf;
    void *ancestors;
    struct vec listed;
    size_t first_new; /* of the lineages */
};

static int compare_numbers(const void *key, const void *item)
{
    const uint32_t number = *(const uint32_t *)key;
    const uint32_t other = **(const uint32_t *const *)item;

    return (number > other) - (number < other);
}

/* In a vec of structs that start with a number, and are sorted by it. */
static void *find(const struct vec *vec, uint32_t number)
{
    void *const *place =
        vec->count ? bsearch(&number, vec->items, vec->count, sizeof(void *), compare_numbers) : NULL;

    return place ? *place : NULL;
}

static const struct bpf_ancestor *find_ancestor(const struct join *join, uint32_t pid)
{
    return tree_find(&join->ancestors, &(struct bpf_ancestor){.pid = (pid_t)pid}, tree_by_number);
}

/* Those that it has, and then those of its new ancestors. */
static void list_owners(const struct join *join, const struct listed_process *process,
                        const struct lineage *lineage, struct vec *owners)
{
    owners->count = 0;
    if (lineage)
        vec_append_all(owners, &lineage->owners);
    /* The listing is not of one moment, so a reused PID could lead in a circle. */
    for (uint32_t depth = 0, pid = process->pid; pid != 0 && depth <= join->listed.count; depth++) {
        const struct bpf_ancestor *ancestor = find_ancestor(join, pid);

        if (ancestor)
            vec_include(owners, ancestor->owner);
        process = find(&join->listed, pid);
        pid = process ? process->parent : 0;
    }
}

/* NULL if there is no room. */
static const struct lineage *lineage_for(const struct join *join, const struct vec *owners)
{
    struct bpf *bpf = join->bpf;

    for (size_t i = bpf->lineages.count; i-- > join->first_new;) {
        const struct lineage *lineage = bpf->lineages.items[i];

        if (vec_equal(&lineage->owners, owners))
            return lineage;
    }

    const uint32_t row = programs_take_target_row(bpf->programs);
    if (row == NO_ROW)
        return NULL;

    struct lineage *lineage = ALLOC(struct lineage, .number = ++bpf->last_lineage, .row = row);
    vec_append(&bpf->lineages, lineage);
    if (programs_add_key(bpf->programs, LINEAGE_KEY(lineage->number), row) < 0)
        return NULL;
    vec_append_all(&lineage->owners, owners);
    return lineage;
}

/* Sets the memberships that are missing, and appends the PIDs of those processes. */
static int set_memberships(struct join *join, struct vec *changed)
{
    AUTO_CLEAR struct vec owners = {0};

    vec_for_each (const struct listed_process, process, &join->listed) {
        struct lineage *had = find(&join->bpf->lineages, process->membership.lineage);

        if (had)
            had->passes_unseen = 0;
        list_owners(join, process, had, &owners);
        if (owners.count == (had ? had->owners.count : 0))
            continue;

        const struct lineage *lineage = lineage_for(join, &owners);
        if (!lineage)
            return -ENOSPC;

        const bool is_ancestor = find_ancestor(join, process->pid) != NULL;
        const struct membership membership = {lineage->number,
                                              is_ancestor || process->membership.is_attached};
        const int error = programs_set_membership(join->bpf->programs, process->pid, &membership);
        if (error < 0)
            return error;
        vec_append(changed, ALLOC(uint32_t, process->pid));
    }
    return 0;
}

static void forget_memberships(const struct bpf *bpf, struct vec *changed)
{
    vec_for_each (const uint32_t, pid, changed)
        programs_set_membership(bpf->programs, *pid, NULL);
    vec_free_items(changed);
}

/* Each listing applies the memberships that the one before showed to be missing. */
static int run_passes(struct join *join)
{
    struct vec changed = {0};
    int error = 0;

    for (int pass = 0; error == 0 && (pass == 0 || changed.count > 0); pass++) {
        vec_for_each (struct lineage, lineage, &join->bpf->lineages)
            lineage->passes_unseen++;
        vec_free_items(&join->listed);
        error = pass < PASS_LIMIT ? programs_list_processes(join->bpf->programs, &join->listed) : -EAGAIN;
        forget_memberships(join->bpf, &changed);
        if (error == 0)
            error = set_memberships(join, &changed);
    }
    forget_memberships(join->bpf, &changed);
    vec_free_items(&join->listed);
    return error;
}

int bpf_lineages_join(struct bpf *bpf, const struct vec *ancestors, struct reason *why)
{
    struct join join = {.bpf = bpf, .first_new = bpf->lineages.count};

    vec_for_each (const struct bpf_ancestor, ancestor, ancestors)
        tree_add(&join.ancestors, ancestor, tree_by_number);
    bpf->programs->shared->has_lineages = true;

    const int error = run_passes(&join);
    tree_clear(&join.ancestors);
    bpf->env->generation++;
    bpf_lineages_read(bpf);
    /* Or a long-lived process would collect a lineage for each descendant that was ever attached. */
    vec_for_each (struct lineage, lineage, &bpf->lineages)
        if (error == 0 && lineage->passes_unseen >= PASSES_TO_BE_EMPTY)
            lineage->owners.count = 0;

    if (error == -EAGAIN)
        return reason_set(why, error,
                          "new processes come faster than the descendants can be found; attach a cgroup");
    if (error == -ENOSPC)
        return reason_set(why, error, "there are more than %d cgroups and attached processes",
                          TARGET_ROWS - ROOT_ROWS - 1);
    return error < 0 ? reason_set(why, error, "the descendants cannot be found (%s)", strerror(-error)) : 0;
}

void bpf_lineages_leave(struct bpf *bpf, const void *owner)
{
    bpf_lineages_read(bpf);
    vec_for_each (struct lineage, lineage, &bpf->lineages)
        vec_remove(&lineage->owners, owner);
}

void bpf_lineages_list_lost(const struct bpf *bpf, struct vec *owners)
{
    vec_for_each (const struct lineage, lineage, &bpf->lineages)
        if (programs_find_key(bpf->programs, LINEAGE_KEY(lineage->number)) == NO_ROW)
            vec_append_all(owners, &lineage->owners);
}

void bpf_lineages_read(struct bpf *bpf)
{
    if (bpf->lineages_read_in == bpf->env->generation)
        return;
    bpf->lineages_read_in = bpf->env->generation;
    bpf_blocks_refresh(bpf);
    vec_for_each (const struct lineage, lineage, &bpf->lineages)
        bpf_blocks_take_row(bpf, ROW_OF_TARGET, lineage->row, &lineage->owners);
}

static bool keep_if_owned(void *item, void *context)
{
    struct lineage *lineage = item;
    const struct bpf *bpf = context;

    if (lineage->owners.count > 0)
        return true;
    bpf_blocks_take_row(bpf, ROW_OF_TARGET, lineage->row, &lineage->owners);
    programs_free_row(bpf->programs, ROW_OF_TARGET, lineage->row);
    vec_clear(&lineage->owners);
    free(lineage);
    return false;
}

void bpf_lineages_trim(struct bpf *bpf)
{
    bool has_ended = false;

    vec_for_each (const struct lineage, lineage, &bpf->lineages) {
        if (lineage->owners.count == 0)
            programs_remove_key(bpf->programs, LINEAGE_KEY(lineage->number));
        has_ended = has_ended || lineage->owners.count == 0;
    }
    if (!has_ended)
        return;
    bpf_blocks_close_intervals(bpf);
    vec_filter(&bpf->lineages, keep_if_owned, bpf);
    bpf->programs->shared->has_lineages = bpf->lineages.count > 0;
}

void bpf_lineages_clear(struct bpf *bpf)
{
    vec_for_each (struct lineage, lineage, &bpf->lineages)
        vec_clear(&lineage->owners);
    vec_free_items(&bpf->lineages);
}
