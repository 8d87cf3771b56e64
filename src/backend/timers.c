#include "backend/timers.h"

struct timer_ring {
    int fd;
    void *memory;
    size_t users;
};

static int use_ring(struct backend_env *env, int cpu)
{
    struct timer_ring *ring = table_get(&env->timer_rings, (size_t)cpu);

    if (!ring) {
        const int fd = perf_open_leader(&perf_dummy, cpu, NO_CGROUP);
        void *memory = fd < 0 ? NULL : perf_sys_map_sink(fd);

        if (!memory) {
            perf_sys_close(fd);
            return fd < 0 ? fd : -ENOMEM;
        }
        ring = table_put(&env->timer_rings, (size_t)cpu, ALLOC(struct timer_ring, fd, memory, 0));
    }
    ring->users++;
    return ring->fd;
}

void timers_release(struct backend_env *env, int cpu)
{
    struct timer_ring *ring = table_get(&env->timer_rings, (size_t)cpu);

    if (--ring->users > 0)
        return;
    perf_sys_unmap_sink(ring->memory);
    perf_sys_close(ring->fd);
    free(ring);
    table_put(&env->timer_rings, (size_t)cpu, NULL);
}

int timers_add(struct backend_env *env, struct perf_group *group, int cpu, int cgroup_fd)
{
    const int ring = use_ring(env, cpu);

    if (ring < 0)
        return ring;

    int error = perf_group_add(group, &perf_timer, cpu, cgroup_fd);
    group->timer = perf_group_find(group, &perf_timer);
    if (group->timer)
        error = perf_sys_redirect(group->timer->fd, ring);
    if (group->timer && error < 0)
        perf_group_remove(group, group->timer);
    if (error < 0)
        timers_release(env, cpu);
    return error;
}
