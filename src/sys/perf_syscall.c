#include "sys/perf_syscall.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "sys/host.h"

int perf_sys_open(struct perf_event_attr *attr, int pid, int cpu, int leader, unsigned long flags)
{
    const long fd = syscall(SYS_perf_event_open, attr, pid, cpu, leader, flags | PERF_FLAG_FD_CLOEXEC);

    return fd < 0 ? -errno : (int)fd;
}

ssize_t perf_sys_read(int fd, void *buffer, size_t size)
{
    const ssize_t length = read(fd, buffer, size);

    return length < 0 ? -errno : length;
}

int perf_sys_enable(int fd, bool enabled)
{
    return ioctl(fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) < 0 ? -errno : 0;
}

void perf_sys_close(int fd)
{
    if (fd >= 0)
        close(fd);
}

size_t perf_sys_descriptor_limit(void)
{
    return (size_t)getdtablesize();
}

bool perf_sys_has_watchdog(void)
{
    return host_sysctl("nmi_watchdog") > 0;
}
