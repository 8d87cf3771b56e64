#include "backend/snapshots.h"

#include "backend/bpf/programs.h"

enum {
    /* With a lower limit of descriptors, the counters get them all. */
    LEAST_FD_LIMIT = 1024,
    /* The program and its maps. */
    PROGRAM_DESCRIPTORS = 6,
};

struct cpu_snapshot {
    struct vec watched;
    size_t groups;
    int clock_fd; /* or -1 */
    bool is_settled;
    bool was_followed;
    uint64_t generation;
};

struct snapshots {
    bool may_use_bpf;
    bool has_failed;                  /* to load, since it was last not needed */
    struct snapshot_program *program; /* or NULL */
    int follower;
    int highest_fd;
    struct table by_cpu;
};

struct snapshots *snapshots_new(bool may_use_bpf)
{
    return ALLOC(struct snapshots, .may_use_bpf = may_use_bpf, .follower = -1);
}

static bool may_load(const struct snapshots *snapshots)
{
    return snapshots->may_use_bpf && perf_sys_descriptor_limit() >= LEAST_FD_LIMIT;
}

size_t snapshots_descriptors(const struct backend_env *env)
{
    const struct snapshots *snapshots = env->snapshots;
    const bool has_clocks = snapshots->program && snapshots->program->needs_clock;

    return may_load(snapshots) ? PROGRAM_DESCRIPTORS + (has_clocks ? snapshots->by_cpu.slots.count : 0) : 0;
}

/* It would stop for good with its CPU, as the others do. */
static void close_clock(const struct snapshots *snapshots, struct cpu_snapshot *of_cpu)
{
    if (of_cpu->clock_fd < 0)
        return;
    snapshot_program_lend(snapshots->program, of_cpu->clock_fd, false);
    perf_sys_close(of_cpu->clock_fd);
    of_cpu->clock_fd = -1;
}

static void unload(struct snapshots *snapshots)
{
    snapshots->has_failed = false;
    if (!snapshots->program)
        return;
    table_for_each (struct cpu_snapshot, of_cpu, &snapshots->by_cpu) {
        vec_for_each (struct watched, watched, &of_cpu->watched)
            watched->is_lent = false;
        close_clock(snapshots, of_cpu);
        of_cpu->is_settled = false;
    }
    snapshot_program_unload(snapshots->program);
    snapshots->program = NULL;
}

void snapshots_free(struct snapshots *snapshots)
{
    unload(snapshots);
    table_for_each (struct cpu_snapshot, of_cpu, &snapshots->by_cpu)
        vec_clear(&of_cpu->watched);
    table_free_items(&snapshots->by_cpu);
    free(snapshots);
}

void snapshots_watch(const struct backend_env *env, int cpu, struct watched *watched, int fd, bool leads)
{
    struct snapshots *snapshots = env->snapshots;
    struct cpu_snapshot *of_cpu = table_get(&snapshots->by_cpu, (size_t)cpu);

    if (watched->is_watched || !snapshots->may_use_bpf)
        return;
    if (!of_cpu)
        of_cpu = table_put(&snapshots->by_cpu, (size_t)cpu, ALLOC(struct cpu_snapshot, .clock_fd = -1));
    *watched = (struct watched){.fd = fd, .is_watched = true, .leads = leads, .is_share = watched->is_share};
    vec_append(&of_cpu->watched, watched);
    of_cpu->groups += leads;
    of_cpu->is_settled = false;
    snapshots->highest_fd = MAX(snapshots->highest_fd, fd);
}

void snapshots_forget(const struct backend_env *env, int cpu, struct watched *watched)
{
    struct cpu_snapshot *of_cpu = table_get(&env->snapshots->by_cpu, (size_t)cpu);

    if (!watched->is_watched)
        return;
    if (watched->is_lent)
        snapshot_program_lend(env->snapshots->program, watched->fd, false);
    vec_remove(&of_cpu->watched, watched);
    of_cpu->groups -= watched->leads;
    of_cpu->is_settled = watched->is_watched = watched->is_lent = false;
    close_clock(env->snapshots, of_cpu);
}

void snapshots_set_follower(const struct backend_env *env, int fd)
{
    env->snapshots->follower = fd;
    if (env->snapshots->program)
        snapshot_program_set_follower(env->snapshots->program, fd);
}

static bool saves_interrupts(const struct snapshots *snapshots, const struct cpu_snapshot *of_cpu)
{
    return of_cpu->groups + (snapshots->follower >= 0) > 1;
}

static void open_clock(const struct snapshots *snapshots, struct cpu_snapshot *of_cpu, int cpu)
{
    const int fd = perf_open_leader(&perf_clock, cpu, NO_CGROUP);

    if (fd >= 0 && perf_sys_enable(fd, true) == 0 && snapshot_program_lend(snapshots->program, fd, true) == 0)
        of_cpu->clock_fd = fd;
    else
        perf_sys_close(fd);
}

static void lend_counters(const struct snapshots *snapshots, struct cpu_snapshot *of_cpu, int cpu)
{
    vec_for_each (struct watched, watched, &of_cpu->watched) {
        watched->is_lent =
            watched->is_lent || snapshot_program_lend(snapshots->program, watched->fd, true) == 0;
        watched->was_lent = watched->was_lent || watched->is_lent;
    }
    if (snapshots->program->needs_clock && of_cpu->clock_fd < 0)
        open_clock(snapshots, of_cpu, cpu);
    of_cpu->is_settled = true;
}

bool snapshots_settle(const struct backend_env *env)
{
    struct snapshots *snapshots = env->snapshots;
    bool is_needed = false;

    table_for_each (const struct cpu_snapshot, of_cpu, &snapshots->by_cpu)
        is_needed = is_needed || saves_interrupts(snapshots, of_cpu);
    is_needed = is_needed && may_load(snapshots);
    if (!is_needed || (snapshots->program && snapshots->highest_fd >= snapshots->program->fd_limit / 2))
        unload(snapshots);
    if (!is_needed || snapshots->has_failed)
        return false;
    if (!snapshots->program) {
        if (!backend_has_time(env))
            return true;
        /* The upper half is for the clocks. */
        snapshots->program = snapshot_program_load(MAX(4 * snapshots->highest_fd, LEAST_FD_LIMIT));
        snapshots->has_failed = !snapshots->program;
        snapshots_set_follower(env, snapshots->follower);
    }
    table_for_each (struct cpu_snapshot, of_cpu, &snapshots->by_cpu) {
        if (!snapshots->program || of_cpu->is_settled || !saves_interrupts(snapshots, of_cpu))
            continue;
        if (!backend_has_time(env))
            return true;
        lend_counters(snapshots, of_cpu, (int)of_cpu_index);
    }
    return false;
}

bool snapshots_take(const struct backend_env *env, int cpu)
{
    const struct snapshot_program *program = env->snapshots->program;
    struct cpu_snapshot *of_cpu = program ? table_get(&env->snapshots->by_cpu, (size_t)cpu) : NULL;

    if (!of_cpu || !of_cpu->is_settled || !saves_interrupts(env->snapshots, of_cpu))
        return false;
    if (of_cpu->generation == env->generation)
        return of_cpu->was_followed;

    struct snapshot *snapshot = program->snapshot;
    snapshot->count = (uint32_t)MIN(of_cpu->watched.count, SNAPSHOT_LIMIT);
    snapshot->clock_fd = (uint32_t)of_cpu->clock_fd;
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct watched *watched = of_cpu->watched.items[i];

        snapshot->places[i] =
            (struct snapshot_place){.fd = (uint32_t)watched->fd, .is_share = watched->is_share};
    }

    of_cpu->generation = env->generation;
    of_cpu->was_followed = snapshot_program_run(program, cpu) == 0 && snapshot->was_followed;
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct snapshot_place *place = &snapshot->places[i];
        struct watched *watched = of_cpu->watched.items[i];

        watched->generation = place->is_read ? env->generation : 0;
        watched->reading = (struct reading){place->value, place->enabled, place->running};
    }
    return of_cpu->was_followed;
}
