#include "sys/host.h"

#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <linux/perf_event.h>

enum {
    /* The next bit of the mask stands for CPUs that no PMU lists, as on x86 with one kind of core. */
    CORE_PMU_LIMIT = 15,
    CPU_LIST_BYTES = 32768,
};

/* `cpus` are those behind a core PMU, or those that read an uncore one. */
struct pmu {
    char *folder;
    uint32_t type;
    struct cpu_list cpus;
};

struct host {
    char *sysfs;
    int online_fd; /* stays open: it is read on every request, even when descriptors have run out */
    bool is_announced;
    bool may_have_changed;
    struct cpu_list online;
    struct pmu pmus[CORE_PMU_LIMIT];
    size_t pmu_count;
    struct vec uncore_pmus; /* those asked about */
};

static void find_files(const char *folder, const char *pattern, glob_t *found)
{
    AUTO_FREE char *full_pattern = alloc_format("%s/%s", folder, pattern);

    *found = (glob_t){0};
    glob(full_pattern, 0, NULL, found);
}

/* Only core PMUs have a `cpus` file. */
static void find_core_pmus(struct host *host)
{
    glob_t found;

    find_files(host->sysfs, "bus/event_source/devices/*/cpus", &found);
    for (size_t i = 0; i < found.gl_pathc && i < CORE_PMU_LIMIT; i++) {
        struct pmu *pmu = &host->pmus[host->pmu_count++];

        pmu->folder = alloc_text(dirname(found.gl_pathv[i]));
        pmu->type = (uint32_t)file_number(-1, pmu->folder, "type");
    }
    globfree(&found);
}

int host_open(struct host **opened, const char *sysfs, struct reason *why)
{
    struct host *host = alloc_array(1, sizeof(*host));
    AUTO_FREE char *online_path = alloc_format("%s/devices/system/cpu/online", sysfs);

    host->sysfs = alloc_text(sysfs);
    host->online_fd = open(online_path, O_RDONLY | O_CLOEXEC);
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
    vec_for_each (struct pmu, pmu, &host->uncore_pmus)
        free(pmu->folder);
    vec_free_items(&host->uncore_pmus);
    free(host->sysfs);
    free(host);
}

static void read_cpus(struct pmu *pmu, const char *file)
{
    char text[CPU_LIST_BYTES];

    if (file_read(text, sizeof(text), "%s/%s", pmu->folder, file) == 0)
        cpu_list_parse(&pmu->cpus, text);
}

void host_refresh_pmus(struct host *host)
{
    /* Intel's hybrid PMUs list only the CPUs that are online. */
    for (size_t i = 0; i < host->pmu_count; i++)
        read_cpus(&host->pmus[i], "cpus");
    vec_for_each (struct pmu, pmu, &host->uncore_pmus)
        read_cpus(pmu, "cpumask");
}

void host_expect_change(struct host *host, bool is_announced)
{
    host->is_announced = is_announced && strcmp(host->sysfs, "/sys") == 0;
    host->may_have_changed = true;
}

bool host_refresh(struct host *host)
{
    char text[CPU_LIST_BYTES];
    struct cpu_list online;

    if ((host->is_announced && !host->may_have_changed) ||
        file_reread(host->online_fd, text, sizeof(text)) < 0)
        return false;
    host->may_have_changed = false;
    if (cpu_list_parse(&online, text) < 0 || online.end == 0 ||
        memcmp(online.bits, host->online.bits, sizeof(online.bits)) == 0)
        return false;
    host->online = online;
    host_refresh_pmus(host);
    return true;
}

const struct cpu_list *host_online(const struct host *host)
{
    return &host->online;
}

int host_first_cpu(const struct host *host)
{
    return cpu_list_next(&host->online, 0);
}

struct cpu_place host_place(const struct host *host, int cpu)
{
    AUTO_FREE char *folder = alloc_format("%s/devices/system/cpu/cpu%d", host->sysfs, cpu);
    struct cpu_place place = {
        .core = (int)file_number(-1, folder, "topology/core_id"),
        .socket = (int)file_number(-1, folder, "topology/physical_package_id"),
        .node = -1,
    };
    glob_t found;

    find_files(folder, "node[0-9]*", &found);
    if (found.gl_pathc > 0)
        place.node = (int)strtol(basename(found.gl_pathv[0]) + strlen("node"), NULL, 10);
    globfree(&found);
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
        return host_kind_of(host, host_first_cpu(host));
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

static const struct pmu *uncore_pmu_of(const struct host *host, uint32_t type)
{
    vec_for_each (const struct pmu, pmu, &host->uncore_pmus)
        if (pmu->type == type)
            return pmu;
    return NULL;
}

bool host_find_uncore(struct host *host, uint32_t type)
{
    glob_t found;

    if (uncore_pmu_of(host, type))
        return true;
    find_files(host->sysfs, "bus/event_source/devices/*/cpumask", &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *folder = dirname(found.gl_pathv[i]);

        if (file_number(-1, folder, "type") != type)
            continue;

        struct pmu *pmu = ALLOC(struct pmu, .folder = alloc_text(folder), .type = type);
        read_cpus(pmu, "cpumask");
        vec_append(&host->uncore_pmus, pmu);
    }
    globfree(&found);
    return uncore_pmu_of(host, type) != NULL;
}

bool host_reads_uncore(const struct host *host, uint32_t type, int cpu)
{
    const struct pmu *pmu = uncore_pmu_of(host, type);

    return pmu && cpu_list_has(&pmu->cpus, cpu);
}

const char *host_sysfs(const struct host *host)
{
    return host->sysfs;
}

int host_sysctl(const char *name)
{
    return (int)file_number(0, "/proc/sys/kernel", name);
}
