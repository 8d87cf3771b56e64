#include "host/hotplug.h"

#include <errno.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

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

bool hotplug_drain(int fd)
{
    char subject[128];
    bool about_cpus = false;
    ssize_t length;

    while ((length = recv(fd, subject, sizeof(subject) - 1, 0)) >= 0) {
        subject[length] = '\0';
        if (strstr(subject, "@/devices/system/cpu/cpu"))
            about_cpus = true;
    }
    return about_cpus || errno == ENOBUFS;
}
