#include "host/host.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

enum {
    /* The next bit of the mask stands for CPUs that no PMU lists, as on x86 with one kind of core. */
    CORE_PMU_LIMIT = 15,
    CPU_LIST_BYTES = 32768,
};

struct core_pmu {
    char *folder;
    uint32_t type;
    struct cpu_list cpus;
};

struct host {
    char *sysfs;
    int online_fd; /* stays open: it is read on every request, even when descriptors have run out */
    struct cpu_list online;
    struct core_pmu pmus[CORE_PMU_LIMIT];
    size_t pmu_count;
};

static int read_text(int fd, char *text, size_t size)
{
    const ssize_t length = pread(fd, text, size - 1, 0);

    if (length < 0)
        return -errno;
    text[length] = '\0';
    return 0;
}

static int open_in(const char *folder, const char *name)
{
    char *path = alloc_format("%s/%s", folder, name);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);

    free(path);
    return fd;
}

static int read_file(const char *folder, const char *name, char *text, size_t size)
{
    const int fd = open_in(folder, name);

    if (fd < 0)
        return -1;
    const int result = read_text(fd, text, size);
    close(fd);
    return result;
}

static int read_number(const char *folder, const char *name, int if_missing)
{
    char text[32];

    return read_file(folder, name, text, sizeof(text)) == 0 ? (int)strtol(text, NULL, 10) : if_missing;
}

static void find_files(const char *folder, const char *pattern, glob_t *found)
{
    char *full_pattern = alloc_format("%s/%s", folder, pattern);

    *found = (glob_t){0};
    glob(full_pattern, 0, NULL, found);
    free(full_pattern);
}

/* Only core PMUs have a `cpus` file. */
static void find_core_pmus(struct host *host)
{
    glob_t found;

    find_files(host->sysfs, "bus/event_source/devices/*/cpus", &found);
    for (size_t i = 0; i < found.gl_pathc && i < CORE_PMU_LIMIT; i++) {
        struct core_pmu *pmu = &host->pmus[host->pmu_count++];

        pmu->folder = alloc_text(dirname(found.gl_pathv[i]));
        pmu->type = (uint32_t)read_number(pmu->folder, "type", -1);
    }
    globfree(&found);
}

int host_open(struct host **opened, const char *sysfs, struct reason *why)
{
    struct host *host = alloc_array(1, sizeof(*host));

    host->sysfs = alloc_text(sysfs);
    host->online_fd = open_in(sysfs, "devices/system/cpu/online");
    find_core_pmus(host);
    host_refresh(host);
    if (host->online.end == 0) {
        host_close(host);
        return reason_set(why, -ENOENT, "no CPUs are listed in devices/system/cpu/online under %s",
                          reason_quote(sysfs).text);
    }
    *opened = host;
    return 0;
}

void host_close(struct host *host)
{
    if (host->online_fd >= 0)
        close(host->online_fd);
    for (size_t i = 0; i < host->pmu_count; i++)
        free(host->pmus[i].folder);
    free(host->sysfs);
    free(host);
}

void host_refresh(struct host *host)
{
    char text[CPU_LIST_BYTES];
    struct cpu_list online;

    if (read_text(host->online_fd, text, sizeof(text)) < 0 || cpu_list_parse(&online, text) < 0 ||
        online.end == 0 || cpu_list_equal(&online, &host->online))
        return;
    host->online = online;

    /* Intel's hybrid PMUs list only the CPUs that are online. */
    for (size_t i = 0; i < host->pmu_count; i++)
        if (read_file(host->pmus[i].folder, "cpus", text, sizeof(text)) == 0)
            cpu_list_parse(&host->pmus[i].cpus, text);
}

const struct cpu_list *host_online(const struct host *host)
{
    return &host->online;
}

struct cpu_place host_place(const struct host *host, int cpu)
{
    char *folder = alloc_format("%s/devices/system/cpu/cpu%d", host->sysfs, cpu);
    struct cpu_place place = {
        .core = read_number(folder, "topology/core_id", -1),
        .socket = read_number(folder, "topology/physical_package_id", -1),
        .node = -1,
    };
    glob_t found;

    find_files(folder, "node[0-9]*", &found);
    if (found.gl_pathc > 0)
        place.node = (int)strtol(basename(found.gl_pathv[0]) + strlen("node"), NULL, 10);
    globfree(&found);
    free(folder);
    return place;
}

uint32_t host_kind_of(const struct host *host, int cpu)
{
    size_t kind = 0;

    while (kind < host->pmu_count && !cpu_list_has(&host->pmus[kind].cpus, cpu))
        kind++;
    return UINT32_C(1) << kind;
}

uint32_t host_online_kinds(const struct host *host)
{
    uint32_t kinds = 0;

    cpu_list_for_each (cpu, &host->online)
        kinds |= host_kind_of(host, cpu);
    return kinds;
}

void host_one_of_each_kind(const struct host *host, struct cpu_list *cpus)
{
    uint32_t seen = 0;

    *cpus = (struct cpu_list){0};
    cpu_list_for_each (cpu, &host->online) {
        const uint32_t kind = host_kind_of(host, cpu);

        if (!(seen & kind))
            cpu_list_add(cpus, cpu);
        seen |= kind;
    }
}

uint32_t host_kinds_for(const struct host *host, uint32_t type, bool model_specific)
{
    for (size_t kind = 0; kind < host->pmu_count; kind++)
        if (host->pmus[kind].type == type)
            return UINT32_C(1) << kind;

    /*
     * Every Arm PMU accepts any raw code, though it may mean something else there, and libpfm4 picks its
     * table by the first CPU.
     */
    if (model_specific && type == PERF_TYPE_RAW && host->pmu_count > 1)
        return host_kind_of(host, cpu_list_next(&host->online, 0));
    return UINT32_MAX;
}

char *host_name_kinds(const struct host *host, uint32_t kinds)
{
    char *names = NULL;

    for (size_t kind = 0; kind < host->pmu_count; kind++)
        if (kinds >> kind & 1)
            alloc_append(&names, "%s%s", names ? ", " : "", strrchr(host->pmus[kind].folder, '/') + 1);
    return names ? names : alloc_text("other");
}

int host_sysctl(const char *name)
{
    return read_number("/proc/sys/kernel", name, 0);
}
