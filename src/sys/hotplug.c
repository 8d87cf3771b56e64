#include "sys/hotplug.h"

#include <limits.h>
#include <linux/netlink.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

int hotplug_open(void)
{
    const struct sockaddr_nl kernel_events = {.nl_family = AF_NETLINK, .nl_groups = 1};
    const int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_KOBJECT_UEVENT);

    if (fd >= 0 && bind(fd, (const struct sockaddr *)&kernel_events, sizeof(kernel_events)) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

void hotplug_drain(int fd, struct cpu_list *cpus)
{
    char subject[128];
    ssize_t length;

    *cpus = (struct cpu_list){0};
    while ((length = recv(fd, subject, sizeof(subject) - 1, 0)) >= 0) {
        uint32_t cpu;

        subject[length] = '\0';

        const char *number = text_after(subject + strcspn(subject, "@"), "@/devices/system/cpu/cpu");
        if (number && text_to_u32(number, &cpu) && cpu < CPU_LIMIT)
            cpu_list_add(cpus, (int)cpu);
    }
    if (errno == ENOBUFS)
        cpu_list_fill(cpus);
}

int hotplug_open_resume_alarm(void)
{
    const struct itimerspec never = {.it_value = {.tv_sec = LONG_MAX}};
    const int fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC);

    if (fd >= 0)
        timerfd_settime(fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never, NULL);
    return fd;
}

bool hotplug_was_suspended(uint64_t *suspended)
{
    /* In this order, a delay between the two reads can only make the difference smaller. */
    const uint64_t since_boot = clock_since_boot();
    const int64_t difference = (int64_t)(since_boot - clock_now());

    if (difference < (int64_t)(*suspended + MILLISECOND))
        return false;
    *suspended = (uint64_t)difference;
    return true;
}
