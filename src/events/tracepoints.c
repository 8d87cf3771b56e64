/* The kernel's tracepoints, from tracefs. libpfm4 finds them only through debugfs, and only all at once. */
#include "events/providers.h"

#include <fnmatch.h>

#include "events/name.h"

/* What is left of the name after the spelling's, or NULL. Names lose characters, so they cannot map back. */
static const char *after_spelling(const char *name, const char *system, const char *point)
{
    AUTO_FREE char *spelling = alloc_format("perf::%s:%s", system, point);
    AUTO_FREE char *mapped = name_from_spelling(spelling);

    return text_after(name, mapped);
}

static struct event *new_tracepoint(const char *system, const char *point, uint64_t id)
{
    AUTO_FREE char *spelling = alloc_format("perf::%s:%s", system, point);
    AUTO_FREE char *summary = alloc_format("Hits of the kernel's tracepoint %s:%s", system, point);
    struct event *event = event_new(spelling, summary);
    const struct encoding encoding = {.type = PERF_TYPE_TRACEPOINT, .mode = MODE_ALL, .config = id};

    event->origin = ORIGIN_TRACEPOINT;
    event_add_operand(event, &(struct operand){.native = spelling, .encoding = encoding, .weight = 1});
    return event;
}

static struct event *find_in_system(const char *events_folder, const char *system, const char *name)
{
    AUTO_FREE char *folder = alloc_format("%s/%s", events_folder, system);
    AUTO_FREE_ITEMS struct vec points = {0};
    struct event *event = NULL;
    char id[32];

    file_list_folders(folder, &points);
    vec_for_each (const char, point, &points) {
        const char *rest = after_spelling(name, system, point);

        if (!event && rest && !*rest && file_read(id, sizeof(id), "%s/%s/id", folder, point) == 0)
            event = new_tracepoint(system, point, strtoull(id, NULL, 10));
    }
    return event;
}

static int list_systems(const char *folder, struct vec *systems, struct reason *why)
{
    const int error = file_list_folders(folder, systems);

    if (error == -ENOENT)
        return reason_set(why, -EOPNOTSUPP, "tracefs is needed: mount -t tracefs none /sys/kernel/tracing");
    if (error < 0)
        return reason_set(why, -EOPNOTSUPP, "the agent cannot read the tracepoints in tracefs (%s)",
                          strerror(-error));
    return 0;
}

int tracepoints_find(const struct host *host, const char *name, struct event **found, struct reason *why)
{
    AUTO_FREE char *folder = alloc_format("%s/kernel/tracing/events", host_sysfs(host));
    AUTO_FREE_ITEMS struct vec systems = {0};
    const int error = list_systems(folder, &systems, why);

    *found = NULL;
    vec_for_each (const char, system, &systems)
        if (!*found && after_spelling(name, system, ""))
            *found = find_in_system(folder, system, name);
    return error < 0 || *found ? error : -ENOENT;
}

static int match_in_system(const char *events_folder, const char *system, const char *glob, size_t limit,
                           struct vec *events)
{
    AUTO_FREE char *folder = alloc_format("%s/%s", events_folder, system);
    AUTO_FREE_ITEMS struct vec points = {0};
    char id[32];

    file_list_folders(folder, &points);
    vec_sort(&points, text_compare_items);
    vec_for_each (const char, point, &points) {
        if (fnmatch(glob, point, FNM_CASEFOLD) != 0 ||
            file_read(id, sizeof(id), "%s/%s/id", folder, point) < 0)
            continue;
        if (events->count == limit)
            return -E2BIG;
        vec_append(events, new_tracepoint(system, point, strtoull(id, NULL, 10)));
    }
    return 0;
}

int tracepoints_match(const struct host *host, const char *glob, size_t limit, struct vec *events,
                      struct reason *why)
{
    AUTO_FREE char *folder = alloc_format("%s/kernel/tracing/events", host_sysfs(host));
    AUTO_FREE char *of_system = alloc_text(glob);
    AUTO_FREE_ITEMS struct vec systems = {0};
    char *of_point = of_system;
    int error = list_systems(folder, &systems, why);

    strsep(&of_point, ":");
    vec_sort(&systems, text_compare_items);
    vec_for_each (const char, system, &systems)
        if (error == 0 && of_point && fnmatch(of_system, system, FNM_CASEFOLD) == 0)
            error = match_in_system(folder, system, of_point, limit, events);
    return error;
}
