#include "target/waits.h"

#define LEAST_GAP (100 * MILLISECOND)
#define SWEEP_BUDGET (2 * MILLISECOND)
/* The counts of a large fetch must not go without for these. */
#define FETCH_BUDGET (250 * MILLISECOND)

enum {
    /* So the last read of a cgroup that is removed has this part of its life still to go, at most. */
    GAPS_IN_LIFE = 10,
    /* A sweep is followed by a pause of so many times its length. */
    PAUSE_FACTOR = 200,
};

static struct waits *waits_of(struct target *cgroup)
{
    if (!cgroup->waits)
        cgroup->waits = alloc_array(1, sizeof(*cgroup->waits));
    return cgroup->waits;
}

static bool is_job(const struct target *cgroup)
{
    return cgroup->standing.kind == MANAGED_JOB;
}

static void read_times(const struct targets *targets, struct target *cgroup)
{
    struct waits *waits = waits_of(cgroup);
    uint64_t now[CGROUP_TIMES];

    if (!cgroups_read_times(targets->cgroups->folder, cgroup->name, now))
        return;

    /* If its time has fallen, the folder is another cgroup's by now. */
    const bool is_same = waits->run == cgroup->resumed_at && now[TIME_RUNNING] >= waits->last[TIME_RUNNING];
    for (enum cgroup_time which = 0; which < CGROUP_TIMES; which++) {
        if (is_same && now[which] > waits->last[which])
            waits->totals[which] += now[which] - waits->last[which];
        waits->last[which] = now[which];
    }
    waits->run = cgroup->resumed_at;
    waits->has_totals = true;
}

/* Slurm can give an id to another job, and the totals of the path then go on. */
static void read_allocation(const struct targets *targets, struct target *job)
{
    struct waits *waits = waits_of(job);
    struct allocation *allocation = &waits->allocation;
    AUTO_FREE char *folder = cgroups_path(targets->cgroups->folder, job->name);

    if (waits->allocation_run != job->runs && job->runs > 1) {
        if (allocation->certainty != USER_KNOWN || waits->allocation_run + 1 != job->runs)
            job->owner = OWNER_MIXED;
        allocation->certainty = USER_UNKNOWN;
    }
    waits->allocation_run = job->runs;
    allocation_read(allocation, folder, targets->env->host);
    if (allocation->certainty == USER_KNOWN)
        job->owner = owner_join(job->owner, OWNER_OF_UID(allocation->uid));
}

static void read_folder(const struct targets *targets, struct target *cgroup)
{
    waits_of(cgroup)->tried_at = clock_now();
    read_times(targets, cgroup);
    if (is_job(cgroup))
        read_allocation(targets, cgroup);
}

static const struct waits *read_for_fetch(struct targets *targets, struct target *cgroup)
{
    struct waits_clock *clock = &targets->waits;
    struct waits *waits = waits_of(cgroup);

    if (clock->generation != targets->env->generation) {
        clock->generation = targets->env->generation;
        clock->fetch_ends_at = clock_now() + FETCH_BUDGET;
    }
    if (cgroup->is_live && waits->read_in != clock->generation && clock_now() < clock->fetch_ends_at) {
        waits->read_in = clock->generation;
        read_folder(targets, cgroup);
    }
    return waits;
}

bool waits_total(struct targets *targets, struct target *cgroup, enum cgroup_time which, uint64_t *total)
{
    const struct waits *waits = read_for_fetch(targets, cgroup);

    *total = waits->totals[which];
    return waits->has_totals;
}

const struct allocation *waits_allocation(struct targets *targets, struct target *cgroup)
{
    static const struct allocation none;

    return is_job(cgroup) ? &read_for_fetch(targets, cgroup)->allocation : &none;
}

static bool knows_user(const struct target *job)
{
    return job->waits && job->waits->allocation_run == job->runs &&
           job->waits->allocation.certainty == USER_KNOWN;
}

owner_id waits_owner(struct targets *targets, struct target *cgroup)
{
    if (is_job(cgroup) && !knows_user(cgroup))
        read_for_fetch(targets, cgroup);
    return is_job(cgroup) && knows_user(cgroup) ? cgroup->owner : OWNER_UNSEEN;
}

void waits_zero(struct target *cgroup)
{
    struct waits *waits = cgroup->waits;

    if (waits)
        *waits = (struct waits){.allocation = waits->allocation, .allocation_run = waits->allocation_run};
}

static uint64_t due_at(const struct target *cgroup)
{
    const struct waits *waits = cgroup->waits;

    if (!waits || waits->tried_at < cgroup->resumed_at)
        return 0;
    return waits->has_totals || is_job(cgroup)
               ? waits->tried_at + MAX(LEAST_GAP, (waits->tried_at - cgroup->resumed_at) / GAPS_IN_LIFE)
               : NEVER;
}

/* The newest come first, as they are the likeliest to go soon. */
uint64_t waits_sweep(struct targets *targets, uint64_t now)
{
    struct waits_clock *clock = &targets->waits;
    struct target *target;

    if (!targets_next(targets, NULL))
        return NEVER;
    if (now < MAX(clock->due_at, clock->pause_ends_at))
        return MAX(clock->due_at, clock->pause_ends_at);

    const uint64_t began = clock_of_thread();
    clock->due_at = NEVER;
    for (struct pool *pool = targets->pools; pool < targets->pools + POOL_PERPROC; pool++) {
        TAILQ_FOREACH_REVERSE (target, &pool->live, target_list, link) {
            if (target->kind != TARGET_CGROUP)
                continue;
            if (due_at(target) <= now && clock_now() < now + SWEEP_BUDGET)
                read_folder(targets, target);
            clock->due_at = MIN(clock->due_at, due_at(target));
        }
    }
    clock->pause_ends_at = now + (clock_of_thread() - began) * PAUSE_FACTOR;
    return MAX(clock->due_at, clock->pause_ends_at);
}
