#include "sys/hotplug.h"

#include <errno.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/text.h"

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
        for (int cpu = 0; cpu < CPU_LIMIT; cpu++)
            cpu_list_add(cpus, cpu);
}
