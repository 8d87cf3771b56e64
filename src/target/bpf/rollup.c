#include "target/bpf/rollup.h"

#include "target/bpf/sums.h"

/* Stands for no target. */
enum {
    NOBODY = 0
};

struct owner {
    struct target *target;
    uint32_t above;
    struct block_sum sum;
};

struct owned_row {
    uint32_t row;
    uint32_t owner; /* the nearest */
};

struct rollup {
    struct owner *owners; /* each after those above it */
    uint32_t owner_count;
    struct owned_row *rows;
    size_t row_count;
};

/* `known` has, for each row, 0 or one more than its owner. */
static uint32_t find_owner(struct rollup *rollup, const struct cgroup *cgroup, uint32_t *known)
{
    AUTO_CLEAR struct vec unknown = {0};

    for (; cgroup && (cgroup->handle < 0 || known[cgroup->handle] == 0); cgroup = cgroup->parent)
        if (cgroup->handle >= 0)
            vec_append(&unknown, cgroup);

    uint32_t owner = cgroup ? known[cgroup->handle] - 1 : NOBODY;
    while (unknown.count > 0) {
        cgroup = unknown.items[--unknown.count];
        if (cgroup->target) {
            rollup->owners[rollup->owner_count] = (struct owner){.target = cgroup->target, .above = owner};
            owner = rollup->owner_count++;
        }
        known[cgroup->handle] = owner + 1;
    }
    return owner;
}

static struct rollup *make_rollup(const struct bpf *bpf)
{
    const struct pool *pools = bpf->targets->pools;
    const size_t end = bpf->cgroups.slots.count;
    AUTO_FREE uint32_t *known = alloc_array(end, sizeof(*known));
    struct rollup *rollup = ALLOC(struct rollup, .owner_count = NOBODY + 1);

    rollup->owners = alloc_array(1 + pools[POOL_HOST].live_count + pools[POOL_DELEGATED].live_count,
                                 sizeof(*rollup->owners));
    rollup->rows = alloc_array(end, sizeof(*rollup->rows));
    table_for_each (const struct cgroup, cgroup, &bpf->cgroups)
        rollup->rows[rollup->row_count++] =
            (struct owned_row){(uint32_t)cgroup_index, find_owner(rollup, cgroup, known)};
    return rollup;
}

static void read_block(const struct bpf *bpf, const struct rollup *rollup, const struct block *block)
{
    for (const struct owned_row *owned = rollup->rows; owned < rollup->rows + rollup->row_count; owned++)
        sums_take_row(&rollup->owners[owned->owner].sum, bpf, block, ROW_OF_TARGET, owned->row);
    for (struct owner *owner = rollup->owners + rollup->owner_count - 1; owner > rollup->owners; owner--) {
        if (!owner->sum.is_used)
            continue;
        sums_report(&owner->sum, bpf, block, owner->target);
        sums_add(&rollup->owners[owner->above].sum, &owner->sum);
        owner->sum = (struct block_sum){0};
    }
}

void rollup_read(struct bpf *bpf, const struct evsel *evsel)
{
    AUTO_CLEAR struct vec unread = {0};

    bpf_blocks_list_unread(bpf, ROW_OF_TARGET, evsel, &unread);
    if (!bpf->rollup && unread.count > 0)
        bpf->rollup = make_rollup(bpf);
    vec_for_each (const struct block, block, &unread)
        read_block(bpf, bpf->rollup, block);
}

void rollup_forget(struct bpf *bpf)
{
    if (!bpf->rollup)
        return;
    free(bpf->rollup->owners);
    free(bpf->rollup->rows);
    free(bpf->rollup);
    bpf->rollup = NULL;
}
