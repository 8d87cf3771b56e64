#include "backend/perf_group.h"

struct counter *perf_group_find(const struct perf_group *group, const struct encoding *encoding)
{
    vec_for_each (struct counter, counter, &group->counters)
        if (encoding_equal(&counter->encoding, encoding))
            return counter;
    return NULL;
}

int perf_group_add(struct perf_group *group, const struct encoding *encoding, int cpu, int cgroup_fd)
{
    const int fd = group->leader ? perf_open_member(encoding, cpu, cgroup_fd, group->leader->fd)
                                 : perf_open_leader(encoding, cpu, cgroup_fd);

    if (fd < 0)
        return fd;

    vec_append(&group->counters, ALLOC(struct counter, .encoding = *encoding, .group = group, .fd = fd));
    group->leader = group->counters.items[0];
    group->has_new_software = group->has_new_software || encoding_is_software(encoding);
    return 0;
}

void perf_group_remove(struct perf_group *group, struct counter *counter)
{
    if (counter == group->leader)
        group->leader = NULL;
    if (counter == group->timer)
        group->timer = NULL;
    group->stalled = 0;
    vec_remove(&group->counters, counter);
    if (counter->had_reader || counter->watched.was_lent)
        perf_sys_enable(counter->fd, false);
    perf_sys_close(counter->fd);
    free(counter);
}

int perf_group_start(struct perf_group *group)
{
    /* On some kernels a clock that joins a running group stays 0 until the group starts again. */
    if (group->started && group->has_new_software)
        group->started = perf_sys_enable(group->leader->fd, false) < 0;
    group->has_new_software = false;

    const int error = group->started ? 0 : perf_sys_enable(group->leader->fd, true);
    group->started = error == 0;
    return error;
}

static void take_times(struct perf_group *group, uint64_t enabled, uint64_t running)
{
    group->stalled = running > group->running ? 0 : group->stalled + enabled - group->enabled;
    group->enabled = enabled;
    group->running = running;
}

static uint64_t enabled_of_cgroup(struct perf_group *group, const struct group_reading *reading)
{
    const uint64_t lacked = reading->enabled - MIN(reading->enabled, reading->running);

    return reading->running + (group->witness ? witness_waited(group->witness, &group->waiting, lacked) : 0);
}

bool perf_group_read(struct perf_group *group, bool is_of_cgroup)
{
    const ssize_t head = offsetof(struct group_reading, values);
    struct group_reading reading;
    const ssize_t length = perf_sys_read(group->leader->fd, &reading, sizeof(reading));

    if (length <= head)
        return false;

    /* When a CPU goes offline the kernel takes its groups apart, and never restarts the pieces. */
    const bool is_whole = reading.count >= group->counters.count;
    /* A counter that was closed and that BPF has not let go of yet is still among the values. */
    const bool is_in_order = reading.count == group->counters.count;
    /* A group of one stays whole, but its time stands still. So does that of a cgroup with nothing to run. */
    const bool is_frozen = !is_of_cgroup && group->enabled > 0 && reading.enabled == group->enabled;

    take_times(group, is_of_cgroup ? enabled_of_cgroup(group, &reading) : reading.enabled, reading.running);
    vec_for_each (struct counter, counter, &group->counters) {
        if (is_in_order || counter == group->leader)
            counter->value = reading.values[counter_index];
        else
            perf_sys_read(counter->fd, &counter->value, sizeof(counter->value));
    }
    return is_whole && !is_frozen;
}

bool perf_group_take_snapshot(struct perf_group *group, uint64_t generation)
{
    const struct reading *times = &group->leader->watched.reading;

    vec_for_each (const struct counter, counter, &group->counters)
        if (counter->watched.generation != generation)
            return false;
    /* It may have stopped, which a read tells. */
    if (times->enabled <= group->enabled)
        return false;
    take_times(group, times->enabled, times->running);
    vec_for_each (struct counter, counter, &group->counters)
        counter->value = counter->watched.reading.value;
    return true;
}
