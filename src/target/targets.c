#include "target/targets.h"

#include <sys/epoll.h>

#include "sys/pidfd.h"
#include "target/naming.h"
#include "target/waits.h"

enum {
    EXITS_AT_ONCE = 64
};

static const struct {
    size_t live;
    size_t ended;
    size_t name_bytes; /* past which the ended ones go early, and past twice which none starts */
} limits[POOL_COUNT] = {
    [POOL_HOST] = {TARGET_LIMIT, 8192, SIZE_MAX / 2},
    [POOL_DELEGATED] = {TARGET_LIMIT, 8192, 4 << 20},
    [POOL_PERPROC] = {SIZE_MAX, 16384, SIZE_MAX / 2},
    [POOL_THREAD] = {SIZE_MAX, 16384, SIZE_MAX / 2},
};

static int compare_ids(const void *a, const void *b)
{
    const struct target *left = a;
    const struct target *right = b;

    return left->kind != right->kind ? COMPARE(left->kind, right->kind) : COMPARE(left->id, right->id);
}

static struct pool *pool_of(struct targets *targets, const struct target *target)
{
    if (target_is_task(target))
        return &targets->pools[target->kind == TARGET_THREAD ? POOL_THREAD : POOL_PERPROC];
    return &targets->pools[target->standing.is_delegated ? POOL_DELEGATED : POOL_HOST];
}

void targets_init(struct targets *targets)
{
    targets->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    for (struct pool *pool = targets->pools; pool < targets->pools + POOL_COUNT; pool++) {
        TAILQ_INIT(&pool->live);
        TAILQ_INIT(&pool->ended);
    }
    TAILQ_INIT(&targets->rules.waiting[POOL_HOST]);
    TAILQ_INIT(&targets->rules.waiting[POOL_DELEGATED]);
}

struct target *targets_next(const struct targets *targets, const struct target *target)
{
    struct target *next = target ? TAILQ_NEXT(target, link) : TAILQ_FIRST(&targets->pools[POOL_HOST].live);

    return next || (target && target->standing.is_delegated)
               ? next
               : TAILQ_FIRST(&targets->pools[POOL_DELEGATED].live);
}

struct target *targets_find(const struct targets *targets, enum target_kind kind, int id)
{
    return tree_find(&targets->by_id, &(struct target){.kind = kind, .id = id}, compare_ids);
}

struct target *targets_find_by_path(const struct targets *targets, const char *name)
{
    return tree_find(&targets->by_path, &(struct target){.name = (char *)name}, tree_by_name);
}

enum asker targets_asker_of(const struct targets *targets, const struct target *target)
{
    if (target->is_hidden)
        return ASKER_NOBODY;
    if (target->kind == TARGET_CGROUP)
        return target->rule ? target->rule->asker : ASKER_NOBODY;
    if (target->kind == TARGET_THREAD)
        return target->watch->asker;
    return target->kind == TARGET_PROCESS ? target->asker : targets->perproc_asker;
}

size_t targets_count_at_most(const struct targets *targets, enum target_kind kind)
{
    size_t count = 0;

    for (enum pool_name name = 0; name < POOL_COUNT; name++)
        count += pool_can_hold(name, kind)
                     ? targets->pools[name].live_count + targets->pools[name].ended_count
                     : 0;
    return count;
}

bool targets_have_room(const struct targets *targets, enum pool_name pool)
{
    return targets->pools[pool].live_count < limits[pool].live &&
           targets->pools[pool].name_bytes < 2 * limits[pool].name_bytes;
}

static size_t name_bytes_of(const struct target *target)
{
    return target->kind == TARGET_CGROUP ? strlen(target->name) : 0;
}

/* It has ended, and is in no list afterwards. */
static void take_out(struct targets *targets, struct target *target)
{
    struct pool *pool = pool_of(targets, target);

    TAILQ_REMOVE(&pool->ended, target, link);
    pool->ended_count--;
    pool->name_bytes -= name_bytes_of(target);
}

static struct watch *watch_of(const struct target *target)
{
    return target->kind == TARGET_THREAD ? target->watch : NULL;
}

void targets_free(struct targets *targets, struct target *target)
{
    target->attribution->ops->release(target);
    targets->keeper.free(targets->keeper.context, target);
    cgroup_release(targets->cgroups, target->cgroup);
    pidfd_unwatch(&target->pidfd, targets->epoll_fd);
    if (watch_of(target) && --target->watch->threads == 0)
        watches_trim(&targets->watches);
    naming_forget(targets, target);
    free(target->waits ? target->waits->allocation.cpus : NULL);
    free(target->waits);
    free(target->name);
    free(target);
}

/* Returns false while it is being closed. */
static bool forget(struct targets *targets, struct target *target)
{
    if (!target->attribution->ops->release(target))
        return false;
    take_out(targets, target);
    if (targets_find(targets, target->kind, target->id) == target)
        tdelete(target, &targets->by_id, compare_ids);
    if (target->kind == TARGET_CGROUP)
        tdelete(target, &targets->by_path, tree_by_name);
    targets_free(targets, target);
    return true;
}

static void move_to_ended(struct pool *pool, struct target *target)
{
    TAILQ_REMOVE(&pool->live, target, link);
    TAILQ_INSERT_TAIL(&pool->ended, target, link);
    pool->live_count--;
    pool->ended_count++;
}

void targets_end(struct targets *targets, struct target *target)
{
    target->attribution->ops->finish(target);
    targets->keeper.end(targets->keeper.context, target);
    target->attribution->ops->end(target);
    pidfd_unwatch(&target->pidfd, targets->epoll_fd);
    if (target->kind == TARGET_CGROUP) {
        target->cgroup->target = NULL;
        cgroup_release(targets->cgroups, target->cgroup);
        target->cgroup = NULL;
    }
    if (target->start == START_UNKNOWN)
        target->start = START_MISSED;
    target->is_live = false;
    target->ended_at = clock_now();
    target->elapsed += target->ended_at - target->resumed_at;

    move_to_ended(pool_of(targets, target), target);
    targets->live_processes -= target->kind == TARGET_PROCESS;
    targets->has_changed = targets->has_changed || !target_is_task(target);
    if (watch_of(target))
        target->watch->live_threads--;
}

void targets_detach(struct targets *targets, struct target *target)
{
    if (target->is_live)
        targets_end(targets, target);
    target->is_hidden = true;
    target->asker = ASKER_NOBODY;
    target->rule = NULL;
}

/* One of papi.perproc or papi.perthread stays live until the kernel has freed it, which may be after its PID
 * is used again. */
static void replace(struct targets *targets, struct target *earlier)
{
    tdelete(earlier, &targets->by_id, compare_ids);
    targets->missed += !earlier->is_hidden;
    earlier->is_hidden = true;
    if (earlier->kind == TARGET_PROCESS)
        targets_detach(targets, earlier);
    if (!earlier->is_live)
        forget(targets, earlier);
}

void targets_start(struct targets *targets, struct target *target, uint64_t now)
{
    struct target *earlier = targets_find(targets, target->kind, target->id);

    if (earlier == target) {
        take_out(targets, target);
        if (target->is_hidden)
            target_note_gap(target);
        target->is_hidden = false;
    } else if (earlier && !target->is_hidden) {
        replace(targets, earlier);
    }
    if (!target->is_hidden)
        tree_add(&targets->by_id, target, compare_ids);
    if (target->kind == TARGET_CGROUP) {
        target->standing = target->cgroup->standing;
        targets->waits.due_at = 0;
        naming_begin(targets, target);
    }
    if (target->began_at == 0)
        target_begin(target, now);
    target->resumed_at = now;
    target->is_live = true;
    target->no_room = 0;
    target->had_room = target->was_missed = false;

    struct pool *pool = pool_of(targets, target);
    TAILQ_INSERT_TAIL(&pool->live, target, link);
    pool->live_count++;
    pool->name_bytes += name_bytes_of(target);
    targets->live_processes += target->kind == TARGET_PROCESS;
    targets->has_changed = targets->has_changed || !target_is_task(target);
    if (watch_of(target)) {
        target->watch->threads++;
        target->watch->live_threads++;
    }
    targets->keeper.begin(targets->keeper.context, target);
    target->attribution->ops->begin(target);
}

struct target *targets_get_cgroup(struct targets *targets, struct cgroup *cgroup)
{
    AUTO_FREE char *name = cgroup_name(cgroup);
    struct target *target = targets_find_by_path(targets, name);

    if (!target) {
        uint32_t id = text_hash(name);

        while (targets_find(targets, TARGET_CGROUP, (int)(id & INT32_MAX)))
            id++;
        target = target_new(TARGET_CGROUP, (int)(id & INT32_MAX), targets->of_cgroups);
        target->name = alloc_text(name);
        tree_add(&targets->by_path, target, tree_by_name);
    }
    target->runs += cgroup->id == 0 || cgroup->id != target->cgroup_id;
    target->cgroup_id = cgroup->id;
    target->cgroup = cgroup_use(cgroup);
    return cgroup->target = target;
}

static void forget_ended(struct targets *targets, const struct pool *pool)
{
    while (pool->ended_count > 0 && forget(targets, TAILQ_FIRST(&pool->ended)))
        continue;
}

void targets_forget_perproc(struct targets *targets)
{
    struct pool *pool = &targets->pools[POOL_PERPROC];

    /* Nothing will read their final counts. */
    while (pool->live_count > 0)
        move_to_ended(pool, TAILQ_FIRST(&pool->live));
    forget_ended(targets, pool);
}

void targets_drop_watches(struct targets *targets, const struct vec *watches)
{
    const struct pool *pool = &targets->pools[POOL_THREAD];
    const struct target_list *const lists[2] = {&pool->live, &pool->ended};
    struct target *target;

    vec_for_each (struct watch, watch, watches)
        watch->asker = ASKER_NOBODY;
    for (size_t i = 0; i < 2 && watches->count > 0; i++)
        TAILQ_FOREACH (target, lists[i], link)
            target->is_hidden = target->is_hidden || target->watch->asker == ASKER_NOBODY;
}

void targets_clear(struct targets *targets)
{
    for (const struct pool *pool = targets->pools; pool < targets->pools + POOL_COUNT; pool++)
        forget_ended(targets, pool);
    attributions_for_each (attribution, targets)
        attribution->ops->destroy(attribution);
    vec_free_items(&targets->watches.all);
    close(targets->epoll_fd);
}

/* Returns whether more may be left. */
static bool end_exited(struct targets *targets)
{
    struct epoll_event exits[EXITS_AT_ONCE];
    const int count =
        targets->live_processes > 0 ? epoll_wait(targets->epoll_fd, exits, EXITS_AT_ONCE, 0) : 0;

    /* Their final counts must be read after now. */
    targets->env->generation += count > 0;
    for (int i = 0; i < count; i++)
        targets_end(targets, targets_find(targets, TARGET_PROCESS, exits[i].data.fd));
    return count == EXITS_AT_ONCE;
}

bool targets_follow(struct targets *targets)
{
    bool has_more = false;
    bool has_exits;

    attributions_for_each (attribution, targets)
        has_more = attribution->ops->follow(attribution) || has_more;
    do
        has_exits = end_exited(targets);
    while (has_exits && backend_has_time(targets->env));
    return has_more || has_exits;
}

int targets_survey(struct targets *targets, struct reason *why)
{
    attributions_for_each (attribution, targets) {
        const int error = attribution->ops->survey(attribution, why);

        if (error < 0)
            return error;
    }
    return 0;
}

void targets_trim(struct targets *targets)
{
    attributions_for_each (attribution, targets)
        attribution->ops->trim(attribution);
    watches_trim(&targets->watches);
}

void targets_rename(struct targets *targets)
{
    struct process_stat stat;

    targets_for_each (target, targets)
        if (target->kind == TARGET_PROCESS && backend_has_time(targets->env) &&
            threads_stat(target->id, &stat) == 0 && stat.start_time == target->start_time)
            target_rename(target, stat.command);
}

static uint64_t expire_pool(struct targets *targets, enum pool_name name, uint64_t now)
{
    const struct pool *pool = &targets->pools[name];

    while (pool->ended_count > 0) {
        struct target *oldest = TAILQ_FIRST(&pool->ended);
        const bool is_early = oldest->ended_at + TARGET_LINGER > now;
        const bool is_missed = is_early && !oldest->is_hidden;

        /* Processes go a little late, so that one wake-up serves many. */
        if (is_early && pool->ended_count <= limits[name].ended &&
            pool->name_bytes <= limits[name].name_bytes)
            return oldest->ended_at + TARGET_LINGER + (name >= POOL_PERPROC ? SECOND : 0);
        if (!forget(targets, oldest))
            return NEVER;
        targets->missed += is_missed;
    }
    return NEVER;
}

uint64_t targets_expire(struct targets *targets, uint64_t now)
{
    uint64_t next = NEVER;

    for (enum pool_name name = 0; name < POOL_COUNT; name++) {
        const uint64_t of_pool = expire_pool(targets, name, now);

        next = MIN(next, of_pool);
    }
    return next;
}
