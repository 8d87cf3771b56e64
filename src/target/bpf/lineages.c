#include "target/bpf/lineages.h"

#include "target/bpf/closing.h"
#include "target/bpf/sums.h"

enum {
    /* A process that forks before it has its lineage leaves a child for the next pass. */
    PASS_LIMIT = 20,
    /* One to find the descendants, and one to give them their lineages. Two more are enough as a rule. */
    PASSES_AT_LEAST = 4,
    /* A single listing can miss both a parent that exits and its child. */
    PASSES_TO_BE_EMPTY = 2,
};

struct lineage {
    uint32_t number; /* never used again, as processes keep it when the lineage ends */
    uint32_t row;
    struct vec targets;
    unsigned int passes_unseen;
};

/* A process that is being attached. */
struct ancestor {
    pid_t pid; /* first, for tree_by_number() */
    struct target *target;
    const struct ancestor *above; /* the nearest other one, as of this pass */
    void *lineages;               /* of struct step */
};

/* From the lineage that a descendant has to the one that it gets. */
struct step {
    int from; /* first, for tree_by_number() */
    uint32_t to;
};

struct join {
    struct bpf *bpf;
    void *ancestors;
    uint32_t last_old; /* of the lineages' numbers */

    /* Of this pass. */
    struct vec listed;
    struct found {
        bool is_known;
        struct ancestor *nearest; /* itself, too; or NULL */
    } * found;                    /* for each that is listed */
};

static int compare_numbers(const void *key, const void *item)
{
    const uint32_t number = *(const uint32_t *)key;
    const uint32_t other = **(const uint32_t *const *)item;

    return COMPARE(number, other);
}

/* In a vec of structs that start with a number, and are sorted by it. Returns the count if there is none. */
static size_t find_place(const struct vec *vec, uint32_t number)
{
    void **place =
        vec->count ? bsearch(&number, vec->items, vec->count, sizeof(void *), compare_numbers) : NULL;

    return place ? (size_t)(place - vec->items) : vec->count;
}

/* Each process is passed once, however long a chain is. */
static struct ancestor *find_nearest(const struct join *join, size_t place)
{
    AUTO_CLEAR struct vec chain = {0};

    /* The listing takes time, so a reused PID could lead in a circle. That ends at a known one too. */
    while (place < join->listed.count && !join->found[place].is_known) {
        join->found[place].is_known = true;
        vec_append(&chain, &join->found[place]);
        place = find_place(&join->listed, ((const struct listed_process *)join->listed.items[place])->parent);
    }

    struct ancestor *nearest = place < join->listed.count ? join->found[place].nearest : NULL;
    while (chain.count > 0) {
        struct found *found = chain.items[--chain.count];
        const struct listed_process *process = join->listed.items[found - join->found];
        struct ancestor *itself =
            tree_find(&join->ancestors, &(struct ancestor){.pid = (pid_t)process->pid}, tree_by_number);

        if (itself) {
            itself->above = nearest;
            nearest = itself;
        }
        found->nearest = nearest;
    }
    return nearest;
}

/* The number of the one with the targets of `had` and of the ancestors. 0 if there is no room. */
static uint32_t lineage_for(struct bpf *bpf, const struct lineage *had, struct ancestor *nearest)
{
    const struct step key = {.from = had ? (int)had->row : NO_ROW};
    const struct step *step = tree_find(&nearest->lineages, &key, tree_by_number);

    if (step)
        return step->to;

    const uint32_t row = programs_take_target_row(bpf->programs, STOCK_HOST);
    if (row == NO_ROW)
        return 0;

    struct lineage *lineage = ALLOC(struct lineage, .number = ++bpf->last_lineage, .row = row);
    vec_append(&bpf->lineages, lineage);
    bpf->programs->shared->lineage_owners[row] = OWNER_UNSEEN;
    if (programs_add_key(bpf->programs, LINEAGE_KEY(lineage->number), row) < 0)
        return 0;
    if (had)
        vec_append_all(&lineage->targets, &had->targets);
    for (const struct ancestor *ancestor = nearest; ancestor; ancestor = ancestor->above)
        vec_append(&lineage->targets, ancestor->target);
    tree_add(&nearest->lineages, ALLOC(struct step, key.from, lineage->number), tree_by_number);
    return lineage->number;
}

/* Sets the memberships that are missing, and appends the PIDs of those processes. */
static int set_memberships(const struct join *join, struct vec *changed)
{
    const struct vec *lineages = &join->bpf->lineages;

    vec_for_each (const struct listed_process, process, &join->listed) {
        const size_t place = find_place(lineages, process->membership.lineage);
        struct lineage *had = place < lineages->count ? lineages->items[place] : NULL;
        struct ancestor *nearest = find_nearest(join, process_index);

        if (had)
            had->passes_unseen = 0;
        /* It has been given a new one, or has it from its parent. */
        if (!nearest || (had && had->number > join->last_old))
            continue;

        const struct membership membership = {lineage_for(join->bpf, had, nearest),
                                              nearest->pid == (pid_t)process->pid ||
                                                  process->membership.is_attached};
        const int error = membership.lineage
                              ? programs_set_membership(join->bpf->programs, process->pid, &membership)
                              : -ENOSPC;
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

/* Its listing applies the memberships that the pass before showed to be missing. */
static int run_pass(struct join *join, struct vec *changed)
{
    vec_for_each (struct lineage, lineage, &join->bpf->lineages)
        lineage->passes_unseen++;

    int error = programs_list_processes(join->bpf->programs, &join->listed);
    forget_memberships(join->bpf, changed);
    join->found = alloc_array(join->listed.count, sizeof(*join->found));
    if (error == 0)
        error = set_memberships(join, changed);
    free(join->found);
    vec_free_items(&join->listed);
    return error;
}

static int run_passes(struct join *join)
{
    struct vec changed = {0};
    int error = run_pass(join, &changed);

    for (int pass = 1; error == 0 && changed.count > 0; pass++)
        error = pass < PASSES_AT_LEAST || (pass < PASS_LIMIT && backend_has_time(join->bpf->env))
                    ? run_pass(join, &changed)
                    : -EAGAIN;
    forget_memberships(join->bpf, &changed);
    return error;
}

static void free_ancestor(void *ancestor)
{
    tdestroy(((struct ancestor *)ancestor)->lineages, free);
    free(ancestor);
}

int bpf_lineages_join(struct bpf *bpf, const struct vec *targets, struct reason *why)
{
    struct join join = {.bpf = bpf, .last_old = bpf->last_lineage};

    vec_for_each (struct target, target, targets)
        tree_add(&join.ancestors, ALLOC(struct ancestor, .pid = target->id, .target = target),
                 tree_by_number);
    bpf->programs->shared->has_lineages = true;

    const int error = run_passes(&join);
    tdestroy(join.ancestors, free_ancestor);
    bpf->env->generation++;
    bpf_lineages_read(bpf);
    /* Or a long-lived process would collect a lineage for each descendant that was ever attached. */
    vec_for_each (struct lineage, lineage, &bpf->lineages)
        if (error == 0 && lineage->passes_unseen >= PASSES_TO_BE_EMPTY)
            lineage->targets.count = 0;

    if (error == -EAGAIN)
        return reason_set(why, error,
                          "new processes come faster than the descendants can be found; attach a cgroup");
    if (error == -ENOSPC)
        return reason_set(why, error, "there are more than %d cgroups and attached processes",
                          HOST_ROWS - ROOT_ROW - 1);
    return error < 0 ? reason_set(why, error, "the descendants cannot be found (%s)", strerror(-error)) : 0;
}

void bpf_lineages_leave(struct bpf *bpf, const struct target *target)
{
    bpf_lineages_read(bpf);
    vec_for_each (struct lineage, lineage, &bpf->lineages)
        vec_remove(&lineage->targets, target);
}

void bpf_lineages_list_lost(const struct bpf *bpf, struct vec *targets)
{
    vec_for_each (const struct lineage, lineage, &bpf->lineages)
        if (programs_find_key(bpf->programs, LINEAGE_KEY(lineage->number)) == NO_ROW)
            vec_append_all(targets, &lineage->targets);
}

void bpf_lineages_read(struct bpf *bpf)
{
    if (bpf->lineages_read_in == bpf->env->generation)
        return;
    bpf->lineages_read_in = bpf->env->generation;
    closing_refresh(bpf);
    vec_for_each (const struct lineage, lineage, &bpf->lineages) {
        sums_report_row(bpf, ROW_OF_TARGET, lineage->row, &lineage->targets);

        /* After the counts, so that none of another user's is among them unnoticed. */
        const owner_id owner =
            __atomic_load_n(&bpf->programs->shared->lineage_owners[lineage->row], __ATOMIC_SEQ_CST);
        vec_for_each (struct target, target, &lineage->targets)
            target->owner = owner_join(target->owner, owner);
    }
}

static bool keep_if_used(void *item, void *context)
{
    struct lineage *lineage = item;
    const struct bpf *bpf = context;

    if (lineage->targets.count > 0)
        return true;
    sums_report_row(bpf, ROW_OF_TARGET, lineage->row, &lineage->targets);
    programs_free_row(bpf->programs, STOCK_HOST, lineage->row);
    vec_clear(&lineage->targets);
    free(lineage);
    return false;
}

void bpf_lineages_trim(struct bpf *bpf)
{
    bool has_ended = false;

    vec_for_each (const struct lineage, lineage, &bpf->lineages) {
        if (lineage->targets.count == 0)
            programs_remove_key(bpf->programs, LINEAGE_KEY(lineage->number));
        has_ended = has_ended || lineage->targets.count == 0;
    }
    if (!has_ended)
        return;
    closing_close_all(bpf);
    vec_filter(&bpf->lineages, keep_if_used, bpf);
    bpf->programs->shared->has_lineages = bpf->lineages.count > 0;
}

void bpf_lineages_clear(struct bpf *bpf)
{
    vec_for_each (struct lineage, lineage, &bpf->lineages)
        vec_clear(&lineage->targets);
    vec_free_items(&bpf->lineages);
}
