#include "fake_kernel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sys/perf_event.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/table.h"

struct fake_kernel fake_kernel = {.counters = 8, .descriptor_limit = 1 << 20};

struct fake_event {
    uint64_t rate;
    bool is_hardware;
    uint64_t joined_at; /* the group's running time */
    struct fake_group *group;
};

struct fake_group {
    int cpu;
    struct vec events; /* the leader first */
    bool enabled;
    bool stopped;
    bool has_lost_turn;
    bool is_read_whole; /* PERF_FORMAT_GROUP */
    uint64_t time_enabled;
    uint64_t time_running;
};

struct fake_cpu {
    struct vec groups; /* the oldest first */
    uint64_t now;
};

static struct table events; /* by descriptor */
static struct vec free_descriptors;
static struct table cpus;

static size_t count_hardware(const struct fake_group *group)
{
    size_t count = 0;

    vec_for_each (const struct fake_event, event, &group->events)
        count += event->is_hardware;
    return count;
}

static size_t count_room(void)
{
    return fake_kernel.counters - fake_kernel.pinned - fake_kernel.has_watchdog;
}

/* Over a rotation or more, the groups that fit share the PMU evenly. Before that, the oldest have it. */
static void catch_up(struct fake_cpu *cpu)
{
    const size_t room = count_room();
    const uint64_t elapsed = clock_now() - cpu->now;
    size_t wanted = 0;
    size_t taken = 0;

    cpu->now += elapsed;
    vec_for_each (const struct fake_group, group, &cpu->groups)
        if (group->enabled && !group->stopped && count_hardware(group) <= room)
            wanted += count_hardware(group);
    vec_for_each (struct fake_group, group, &cpu->groups) {
        const size_t size = count_hardware(group);

        if (!group->enabled || group->stopped)
            continue;
        group->time_enabled += elapsed;
        group->has_lost_turn = group->has_lost_turn && elapsed < MILLISECOND;
        if (group->has_lost_turn)
            continue;
        taken += size;
        if (size > 0 && size <= room && wanted > room && elapsed >= MILLISECOND)
            group->time_running += elapsed / wanted * room;
        else if (size == 0 || (size <= room && (wanted <= room || taken <= room)))
            group->time_running += elapsed;
    }
}

void fake_kernel_catch_up(void)
{
    table_for_each (struct fake_cpu, cpu, &cpus)
        catch_up(cpu);
}

/* Groups get the PMU in the order of the queue. */
static void schedule(const struct fake_cpu *cpu)
{
    size_t taken = 0;

    vec_for_each (struct fake_group, group, &cpu->groups) {
        const size_t size = group->enabled && !group->stopped ? count_hardware(group) : 0;

        group->has_lost_turn = size > 0 && taken + size > count_room();
        taken += group->has_lost_turn ? 0 : size;
    }
}

void fake_kernel_rotate(int number)
{
    struct fake_cpu *cpu = table_get(&cpus, (size_t)number);

    catch_up(cpu);
    vec_for_each (struct fake_group, group, &cpu->groups) {
        if (!group->enabled || count_hardware(group) == 0)
            continue;
        vec_remove(&cpu->groups, group);
        vec_append(&cpu->groups, group);
        break;
    }
    schedule(cpu);
}

static struct fake_cpu *enter(int number)
{
    struct fake_cpu *cpu = table_get(&cpus, (size_t)number);

    if (!cpu)
        cpu = table_put(&cpus, (size_t)number, alloc_array(1, sizeof(*cpu)));
    catch_up(cpu);
    if (fake_kernel.at_each_call)
        fake_kernel.at_each_call();
    return cpu;
}

void fake_kernel_stop_cpu(int cpu)
{
    vec_for_each (struct fake_group, group, &enter(cpu)->groups)
        group->stopped = true;
}

static struct fake_event *event_at(int fd)
{
    struct fake_event *event = table_get(&events, (size_t)fd);

    if (!event)
        abort();
    return event;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the kernel may write to it */
int perf_sys_open(struct perf_event_attr *attr, UNUSED int pid, int cpu, int leader,
                  UNUSED unsigned long flags)
{
    const bool is_hardware = attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT;
    struct fake_group *group = leader < 0 ? NULL : event_at(leader)->group;
    struct vec *groups = &enter(cpu < 0 ? 0 : cpu)->groups;

    if (cpu < 0 || (group && group->cpu != cpu) ||
        (group && count_hardware(group) + is_hardware > fake_kernel.counters))
        return -EINVAL;
    if (is_hardware && fake_kernel.refuses_guests && !attr->exclude_guest)
        return -EOPNOTSUPP;
    if (fake_kernel.open >= fake_kernel.descriptor_limit)
        return -EMFILE;
    if (attr->config > 0 && attr->config == fake_kernel.refused_config)
        return -ENOMEM;
    if (!group) {
        group = alloc_array(1, sizeof(*group));
        *group = (struct fake_group){
            .cpu = cpu, .enabled = !attr->disabled, .is_read_whole = attr->read_format & PERF_FORMAT_GROUP};
        vec_append(groups, group);
    }

    struct fake_event *event = alloc_array(1, sizeof(*event));
    const size_t fd = free_descriptors.count > 0 ? (size_t)free_descriptors.items[--free_descriptors.count]
                                                 : events.slots.count;
    const uint64_t rate = attr->config + (attr->type == PERF_TYPE_HARDWARE ? 1000 : 0);
    *event = (struct fake_event){rate, is_hardware, group->time_running, group};
    vec_append(&group->events, table_put(&events, fd, event));
    fake_kernel.open++;
    fake_kernel.opens++;
    return (int)fd;
}

static uint64_t value_of(const struct fake_event *event)
{
    return MIN(event->rate * (event->group->time_running - event->joined_at), fake_kernel.stops_at - 1);
}

ssize_t perf_sys_read(int fd, void *buffer, size_t size)
{
    const struct fake_group *group = event_at(fd)->group;
    struct group_reading *reading = buffer;

    /* Only leaders are read, as no group here ever falls apart. */
    if (group->events.items[0] != event_at(fd) ||
        size != (group->is_read_whole ? sizeof(*reading) : sizeof(struct reading)))
        abort();
    enter(group->cpu);
    fake_kernel.reads++;
    if (!group->is_read_whole) {
        *(struct reading *)buffer =
            (struct reading){value_of(event_at(fd)), group->time_enabled, group->time_running};
        return (ssize_t)size;
    }
    reading->count = group->events.count;
    reading->enabled = group->time_enabled;
    reading->running = group->time_running;
    vec_for_each (const struct fake_event, event, &group->events)
        reading->values[event_index] = value_of(event);
    return (ssize_t)(offsetof(struct group_reading, values) + reading->count * sizeof(*reading->values));
}

int perf_sys_enable(int fd, bool enabled)
{
    const struct fake_cpu *cpu = enter(event_at(fd)->group->cpu);

    event_at(fd)->group->enabled = enabled;
    /* Linux schedules anew when a group starts, but not when one stops. */
    if (enabled)
        schedule(cpu);
    return 0;
}

void perf_sys_close(int fd)
{
    if (fd < 0)
        return;

    struct fake_event *event = event_at(fd);
    struct fake_group *group = event->group;
    struct fake_cpu *cpu = enter(group->cpu);

    /* The members would go on counting by themselves. */
    if (group->events.items[0] == event && group->events.count > 1)
        abort();
    vec_remove(&group->events, event);
    if (group->events.count == 0) {
        vec_remove(&cpu->groups, group);
        vec_clear(&group->events);
        free(group);
    }
    free(event);
    table_put(&events, (size_t)fd, NULL);
    vec_append(&free_descriptors, (void *)(size_t)fd); /* NOLINT(performance-no-int-to-ptr): never followed */
    fake_kernel.open--;
}

void *perf_sys_map_sink(int fd)
{
    return event_at(fd);
}

void perf_sys_unmap_sink(UNUSED void *memory)
{
}

int perf_sys_redirect(int fd, int to)
{
    return event_at(fd)->group->cpu == event_at(to)->group->cpu ? 0 : -EINVAL;
}

size_t perf_sys_descriptor_limit(void)
{
    return fake_kernel.descriptor_limit;
}

bool perf_sys_has_watchdog(void)
{
    return fake_kernel.has_watchdog;
}
