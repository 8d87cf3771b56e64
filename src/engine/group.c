#include "engine/group.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/alloc.h"

struct group_reading {
    uint64_t count;
    uint64_t enabled;
    uint64_t running;
    uint64_t values[2048]; /* the kernel lets a group's reading grow to 16 kB */
};

static struct counter *leader_of(const struct group *group)
{
    return group->counters.items[0];
}

static void append_counter(struct group *group, const struct encoding *encoding, int fd)
{
    struct counter *counter = alloc_array(1, sizeof(*counter));

    *counter = (struct counter){.encoding = *encoding, .group = group, .fd = fd};
    vec_append(&group->counters, counter);
}

int group_open(struct group **opened, struct site site, const struct vec *encodings,
               const struct encoding **refused)
{
    const bool software = encoding_is_software(encodings->items[0]);
    const struct encoding *leader = software ? &perf_dummy : encodings->items[0];
    const int fd = perf_open_leader(leader, site);

    *refused = encodings->items[0];
    if (fd < 0)
        return fd;

    struct group *group = alloc_array(1, sizeof(*group));
    *group = (struct group){.site = site, .software = software};
    append_counter(group, leader, fd);

    const int error = group_extend(group, encodings, refused);
    if (error < 0)
        group_close(group);
    else
        *opened = group;
    return error;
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
    vec_clear(&group->counters);
    free(group);
}

struct counter *group_find(const struct group *group, const struct encoding *encoding)
{
    vec_for_each (struct counter, counter, &group->counters)
        if (encoding_equal(&counter->encoding, encoding))
            return counter;
    return NULL;
}

int group_extend(struct group *group, const struct vec *encodings, const struct encoding **refused)
{
    const size_t count_before = group->counters.count;

    vec_for_each (const struct encoding, encoding, encodings) {
        if (group_find(group, encoding))
            continue;

        const int fd = perf_open_member(encoding, group->site, leader_of(group)->fd);
        if (fd < 0) {
            truncate_counters(group, count_before);
            *refused = encoding;
            return fd;
        }
        append_counter(group, encoding, fd);
    }
    return 0;
}

bool group_prune(struct group *group)
{
    size_t kept = 0;

    vec_for_each (struct counter, counter, &group->counters) {
        if (counter->needed || kept == 0)
            group->counters.items[kept++] = counter;
        else
            counter_close(counter);
    }
    group->counters.count = kept;
    return kept > 1 || leader_of(group)->needed;
}

bool group_wastes_leader(const struct group *group)
{
    return !group->software && !leader_of(group)->needed;
}

int group_start(struct group *group)
{
    if (!group->started && ioctl(leader_of(group)->fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
        return -errno;
    group->started = true;
    return 0;
}

static void take_times(struct group *group, const struct group_reading *reading)
{
    const uint64_t enabled = reading->enabled - group->enabled;
    const uint64_t running = reading->running - group->running;

    vec_for_each (struct counter, counter, &group->counters) {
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
    const size_t head = offsetof(struct group_reading, values);
    struct group_reading reading;
    const ssize_t length = read(leader_of(group)->fd, &reading, sizeof(reading));
    /* When a CPU goes offline the kernel takes its groups apart, and never restarts the pieces. */
    const bool whole = length == (ssize_t)(head + group->counters.count * sizeof(uint64_t));

    /* A group of one stays whole, but its time stands still. So does that of a cgroup with nothing to run. */
    const bool frozen =
        whole && !group->site.in_cgroup && group->enabled > 0 && reading.enabled == group->enabled;

    if (length > (ssize_t)head) {
        take_times(group, &reading);
        leader_of(group)->sample.value = reading.values[0];
    }
    for (size_t i = 1; i < group->counters.count; i++) {
        struct counter *counter = group->counters.items[i];

        if (whole)
            counter->sample.value = reading.values[i];
        else if (read(counter->fd, reading.values, sizeof(uint64_t)) == sizeof(uint64_t))
            counter->sample.value = reading.values[0];
    }
    return whole && !frozen;
}
