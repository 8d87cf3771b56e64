#include "engine/group.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"

struct group_reading {
    uint64_t count;
    uint64_t enabled;
    uint64_t running;
    uint64_t leader_value;
    uint64_t values[];
};

int group_open(struct group **opened, int cpu, bool software)
{
    const int leader = pmu_open_leader(cpu);

    if (leader < 0)
        return leader;
    *opened = alloc_array(1, sizeof(**opened));
    **opened = (struct group){.cpu = cpu, .leader = leader, .software = software};
    return 0;
}

static void counter_close(struct counter *counter)
{
    close(counter->fd);
    free(counter);
}

static void truncate_counters(struct group *group, size_t count)
{
    while (group->counters.count > count)
        counter_close(group->counters.items[--group->counters.count]);
}

void group_close(struct group *group)
{
    truncate_counters(group, 0);
    list_clear(&group->counters);
    close(group->leader);
    free(group);
}

struct counter *group_find(const struct group *group, const struct encoding *encoding)
{
    list_for_each (struct counter, counter, &group->counters)
        if (encoding_equal(&counter->encoding, encoding))
            return counter;
    return NULL;
}

int group_extend(struct group *group, const struct list *encodings, const struct encoding **refused)
{
    const size_t count_before = group->counters.count;

    list_for_each (const struct encoding, encoding, encodings) {
        if (group_find(group, encoding))
            continue;

        const int fd = pmu_open_member(encoding, group->cpu, group->leader);
        if (fd < 0) {
            truncate_counters(group, count_before);
            *refused = encoding;
            return fd;
        }

        struct counter *counter = alloc_array(1, sizeof(*counter));
        *counter = (struct counter){.encoding = *encoding, .group = group, .fd = fd};
        list_append(&group->counters, counter);
    }
    return 0;
}

void group_prune(struct group *group)
{
    size_t kept = 0;

    list_for_each (struct counter, counter, &group->counters) {
        if (counter->needed)
            group->counters.items[kept++] = counter;
        else
            counter_close(counter);
    }
    group->counters.count = kept;
}

void group_start(struct group *group)
{
    if (!group->started)
        ioctl(group->leader, PERF_EVENT_IOC_ENABLE, 0);
    group->started = true;
}

static void take_times(struct group *group, const struct group_reading *reading)
{
    const uint64_t enabled = reading->enabled - group->enabled;
    const uint64_t running = reading->running - group->running;

    list_for_each (struct counter, counter, &group->counters) {
        counter->sample.enabled += enabled;
        counter->sample.running += running;
    }
    group->enabled = reading->enabled;
    group->running = reading->running;
    group->stalled = running > 0 ? 0 : group->stalled + enabled;
    group->unproven = group->unproven && running == 0;
}

bool group_read(struct group *group)
{
    const size_t size = sizeof(struct group_reading) + group->counters.count * sizeof(uint64_t);
    struct group_reading *reading = alloc_array(1, size);
    const ssize_t length = read(group->leader, reading, size);
    /* When a CPU goes offline the kernel takes its groups apart, and never restarts the pieces. */
    const bool whole = length == (ssize_t)size;

    if (length >= (ssize_t)sizeof(*reading))
        take_times(group, reading);
    for (size_t i = 0; i < group->counters.count; i++) {
        struct counter *counter = group->counters.items[i];

        if (whole || read(counter->fd, &reading->values[i], sizeof(uint64_t)) == sizeof(uint64_t))
            counter->sample.value = reading->values[i];
    }
    free(reading);
    return whole;
}
