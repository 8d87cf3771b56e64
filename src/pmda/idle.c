#include "pmda/idle.h"

#include <limits.h>
#include <poll.h>
#include <sys/signalfd.h>

#include "pmda/requests.h"
#include "stat/reconcile.h"
#include "sys/hotplug.h"

enum {
    OWN_COUNT = 4 /* of the descriptors that it watches */
};

static void replace(int *fd, int with)
{
    if (*fd >= 0)
        close(*fd);
    *fd = with;
}

/* A CPU that returns must count at once, not from the next fetch, which may be minutes away. */
static void follow_hotplug(struct idle *idle, struct collector *collector)
{
    const bool wanted = collector_running(collector);

    if (wanted == (idle->hotplug_fd >= 0))
        return;
    replace(&idle->hotplug_fd, wanted ? hotplug_open() : -1);
    replace(&idle->resume_fd, wanted ? hotplug_open_resume_alarm() : -1);
    host_expect_change(collector->env.host, idle->hotplug_fd >= 0);
}

static void take_announcements(const struct idle *idle, struct collector *collector)
{
    struct cpu_list cpus;

    hotplug_drain(idle->hotplug_fd, &cpus);
    if (cpus.end == 0)
        return;
    host_expect_change(collector->env.host, true);
    reconcile_note_cpus(collector, &cpus);
}

static int milliseconds_until(uint64_t deadline)
{
    if (deadline == NEVER)
        return -1;

    const uint64_t now = clock_now();
    return deadline > now ? (int)MIN((deadline - now) / MILLISECOND + 1, INT_MAX) : 0;
}

static void take_signal(const struct idle *idle, struct agent *agent)
{
    struct signalfd_siginfo signal;

    if (read(idle->signal_fd, &signal, sizeof(signal)) > 0)
        store_reload_at_signal(agent);
}

/* Does a little of what is due, and returns when to call it again. */
static uint64_t work(struct agent *agent)
{
    const uint64_t deadline = reconcile_idle(agent->collector);
    const bool had_steps = agent->start.steps.count > 0;

    start_work(agent);
    agent_take_changes(agent);
    return had_steps ? 0 : deadline;
}

void idle_until_request(struct idle *idle, struct agent *agent)
{
    struct collector *collector = agent->collector;

    for (;;) {
        const uint64_t deadline = work(agent);
        int fds[RECONCILE_WATCH_COUNT];

        follow_hotplug(idle, collector);
        reconcile_watch(collector, fds);

        /* A reload waits until all that was stored is back. */
        struct pollfd watched[OWN_COUNT + RECONCILE_WATCH_COUNT] = {
            {idle->request_fd, POLLIN, 0},
            {idle->hotplug_fd, POLLIN, 0},
            {idle->resume_fd, POLLIN, 0},
            {agent->start.remembered.count > 0 ? -1 : idle->signal_fd, POLLIN, 0}};
        for (size_t i = 0; i < RECONCILE_WATCH_COUNT; i++)
            watched[OWN_COUNT + i] = (struct pollfd){fds[i], POLLIN, 0};
        if (poll(watched, COUNT_OF(watched), milliseconds_until(deadline)) < 0 && errno != EINTR)
            return;
        if (watched[1].revents)
            take_announcements(idle, collector);
        if (watched[2].revents) {
            replace(&idle->resume_fd, hotplug_open_resume_alarm());
            reconcile_check_suspend(collector);
        }
        if (watched[3].revents)
            take_signal(idle, agent);
        if (watched[0].revents)
            return;
    }
}
