#include "pmda/idle.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "sys/hotplug.h"

/* A CPU that returns must count at once, not from the next fetch, which may be minutes away. */
static void follow_hotplug(struct idle *idle, bool wanted)
{
    if (wanted == (idle->hotplug_fd >= 0))
        return;
    if (!wanted)
        close(idle->hotplug_fd);
    idle->hotplug_fd = wanted ? hotplug_open() : -1;
    host_expect_change(idle->host, idle->hotplug_fd >= 0);
}

static void take_announcements(struct idle *idle, struct counters *counters)
{
    struct cpu_list cpus;

    hotplug_drain(idle->hotplug_fd, &cpus);
    if (cpus.end == 0)
        return;
    host_expect_change(idle->host, true);
    counters_reopen(counters, &cpus);
}

static int milliseconds_until(uint64_t deadline)
{
    const uint64_t now = monotonic_clock.now();

    if (deadline == NEVER)
        return -1;
    return deadline > now ? (int)MIN((deadline - now) / MILLISECOND + 1, INT_MAX) : 0;
}

void idle_until_request(struct idle *idle, struct counters *counters)
{
    for (;;) {
        const uint64_t deadline = counters_tend(counters);
        int fds[COUNTERS_WATCH_COUNT];

        follow_hotplug(idle, counters_running(counters));
        counters_watch(counters, fds);

        struct pollfd watched[] = {{idle->request_fd, POLLIN, 0},
                                   {idle->hotplug_fd, POLLIN, 0},
                                   {fds[0], POLLIN, 0},
                                   {fds[1], POLLIN, 0}};
        if (poll(watched, sizeof(watched) / sizeof(*watched), milliseconds_until(deadline)) < 0 &&
            errno != EINTR)
            return;
        if (watched[1].revents)
            take_announcements(idle, counters);
        if (watched[0].revents)
            return;
    }
}
