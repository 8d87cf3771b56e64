#include "sys/perf_syscall.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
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

/* A page for the head, and one for the records. */
static size_t sink_bytes(void)
{
    return 2 * (size_t)sysconf(_SC_PAGESIZE);
}

void *perf_sys_map_sink(int fd)
{
    void *memory = mmap(NULL, sink_bytes(), PROT_READ, MAP_SHARED, fd, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

void perf_sys_unmap_sink(void *memory)
{
    munmap(memory, sink_bytes());
}

int perf_sys_redirect(int fd, int to)
{
    return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, to) < 0 ? -errno : 0;
}

size_t perf_sys_descriptor_limit(void)
{
    return (size_t)getdtablesize();
}

bool perf_sys_has_watchdog(void)
{
    return host_sysctl("nmi_watchdog") > 0;
}
