#include "sys/cgroups.h"

#include <fcntl.h>
#include <limits.h>

#include "sys/perf_explain.h"

bool cgroups_has_run(const char *root, const char *name)
{
    AUTO_FREE char *path = cgroups_path(root, name);
    char text[32];

    if (strlen(path) + sizeof("/cgroup.events") > PATH_MAX)
        return true;
    /* The time of a process that is still in it is added only at a tick, so that is looked at first. */
    file_read(text, sizeof(text), "%s/cgroup.events", path);
    if (!text_after(text, "populated 0\n"))
        return true;
    file_read(text, sizeof(text), "%s/cpu.stat", path);
    return !text_after(text, "usage_usec 0\n");
}

int cgroups_check_kernel(const char *root, int cpu, struct reason *why)
{
    const int folder = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const int fd = folder < 0 ? -errno : perf_open_leader(&perf_dummy, cpu, folder);

    if (folder >= 0)
        close(folder);
    perf_sys_close(fd);
    /* Unmounting a v1 hierarchy does not free its controller while it has cgroups. */
    if (fd == -ENOENT || fd == -EBADF || fd == -EINVAL)
        return reason_set(why, -EOPNOTSUPP,
                          "the kernel counts no v2 cgroup: its perf_event controller is off or bound to "
                          "cgroup v1; boot with cgroup_no_v1=perf_event");
    return fd < 0 ? perf_explain(fd, &perf_dummy, cpu, why) : 0;
}
