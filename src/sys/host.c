#include "sys/host.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "sys/idle_time.h"

/* The next bit of the mask stands for CPUs that no PMU lists, as on x86 with one kind of core. */
enum {
    KIND_LIMIT = 15
};

struct host {
    char *sysfs;
    int online_fd; /* stays open: it is read on every request, even when descriptors have run out */
    bool is_announced;
    bool may_have_changed;
    struct cpu_list online;
    bool is_restricted;
    struct cpu_list allowed;
    struct cpu_list counted;
    struct topology topology;
    struct pmus pmus;
    const struct pmu *kinds[KIND_LIMIT];
    size_t kind_count;
    uint32_t counted_kinds;
    uint32_t first_kinds; /* those that were counted at the start */
    struct idle_time idle;
};

int host_open(struct host **opened, const char *sysfs, struct reason *why)
{
    struct host *host = alloc_array(1, sizeof(*host));
    AUTO_FREE char *online_path = alloc_format("%s/devices/system/cpu/online", sysfs);

    host->sysfs = alloc_text(sysfs);
    host->online_fd = open(online_path, O_RDONLY | O_CLOEXEC);
    cpu_list_fill(&host->allowed);
    pmus_scan(&host->pmus, sysfs);
    vec_for_each (const struct pmu, pmu, &host->pmus.all)
        if (pmu->class == PMU_CORE && pmu->has_cpus && host->kind_count < KIND_LIMIT)
            host->kinds[host->kind_count++] = pmu;
    host_refresh(host);
    if (host->online.end == 0) {
        host_close(host);
        return reason_set(why, -ENOENT, "no CPUs are listed in devices/system/cpu/online under %s",
                          reason_quote(sysfs).text);
    }
    host->first_kinds = host->counted_kinds;
    *opened = host;
    return 0;
}

void host_close(struct host *host)
{
    if (host->online_fd >= 0)
        close(host->online_fd);
    pmus_clear(&host->pmus);
    topology_clear(&host->topology);
    free(host->sysfs);
    free(host);
}

static void choose_readers(const struct host *host, struct pmu *pmu)
{
    const struct cpu_list *able = pmu->has_cpus ? &pmu->cpus : &host->online;
    const struct cpu_list counted = cpu_list_common(able, &host->counted);
    struct cpu_list online = cpu_list_common(able, &host->online);

    if (pmu->is_of_sockets)
        online = topology_one_per_socket(&host->topology, &online);
    pmu->readers = pmu->is_of_cores ? counted : online;
    pmu->package_readers = (struct cpu_list){0};
    topology_one_per_die(&host->topology, &counted, &pmu->package_readers);
    topology_one_per_die(&host->topology, &online, &pmu->package_readers);
    pmu->spans_nodes = !pmu->is_of_cores && topology_misses_nodes(&host->topology, &online);
    pmu->packages_span_nodes = topology_misses_nodes(&host->topology, &pmu->package_readers);
}

static void choose_cpus(struct host *host)
{
    host->counted = cpu_list_common(&host->online, &host->allowed);
    host->counted_kinds = host_kinds_of(host, &host->counted);
    vec_for_each (struct pmu, pmu, &host->pmus.all)
        choose_readers(host, pmu);
}

void host_restrict(struct host *host, const struct cpu_list *cpus)
{
    host->allowed = *cpus;
    host->is_restricted = true;
    choose_cpus(host);
    host->first_kinds = host->counted_kinds;
}

bool host_is_restricted(const struct host *host)
{
    return host->is_restricted;
}

void host_refresh_pmus(struct host *host)
{
    /* Intel's hybrid PMUs list only the CPUs that are online. */
    vec_for_each (struct pmu, pmu, &host->pmus.all)
        pmu_read_cpus(pmu);
    choose_cpus(host);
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
    topology_learn(&host->topology, host->sysfs, &online);
    host_refresh_pmus(host);
    return true;
}

const struct cpu_list *host_online(const struct host *host)
{
    return &host->online;
}

const struct cpu_list *host_counted(const struct host *host)
{
    return &host->counted;
}

int host_first_cpu(const struct host *host)
{
    return cpu_list_next(host->counted.end > 0 ? &host->counted : &host->online, 0);
}

const struct cpu_place *host_place(const struct host *host, int cpu)
{
    return topology_place(&host->topology, cpu);
}

uint32_t host_kind_of(const struct host *host, int cpu)
{
    size_t kind = 0;

    while (kind < host->kind_count && !cpu_list_has(&host->kinds[kind]->cpus, cpu))
        kind++;
    return UINT32_C(1) << kind;
}

uint32_t host_kinds_of(const struct host *host, const struct cpu_list *cpus)
{
    uint32_t kinds = 0;

    cpu_list_for_each (cpu, cpus)
        kinds |= host_kind_of(host, cpu);
    return kinds;
}

uint32_t host_late_kinds(const struct host *host)
{
    return host->counted_kinds & ~host->first_kinds;
}

void host_one_of_each_kind(const struct host *host, struct cpu_list *cpus)
{
    uint32_t seen = 0;

    *cpus = (struct cpu_list){0};
    cpu_list_for_each (cpu, &host->counted) {
        const uint32_t kind = host_kind_of(host, cpu);

        if (!(seen & kind))
            cpu_list_add(cpus, cpu);
        seen |= kind;
    }
}

uint32_t host_kinds_for(const struct host *host, uint32_t type, bool model_specific)
{
    for (size_t kind = 0; kind < host->kind_count; kind++)
        if (host->kinds[kind]->type == type)
            return UINT32_C(1) << kind;

    /*
     * Every Arm PMU accepts any raw code, though it may mean something else there, and libpfm4 picks its
     * table by the first CPU.
     */
    if (model_specific && type == PERF_TYPE_RAW && host->kind_count > 1)
        return host_kind_of(host, cpu_list_next(&host->online, 0));
    return UINT32_MAX;
}

char *host_name_kinds(const struct host *host, uint32_t kinds)
{
    char *names = NULL;

    for (size_t kind = 0; kind < host->kind_count; kind++)
        if (kinds >> kind & 1)
            alloc_append(&names, "%s%s", names ? ", " : "", host->kinds[kind]->name);
    return names ? names : alloc_text("other");
}

const struct pmus *host_pmus(const struct host *host)
{
    return &host->pmus;
}

void host_find_new_pmus(struct host *host)
{
    if (pmus_scan(&host->pmus, host->sysfs))
        choose_cpus(host);
}

const struct pmu *host_core_pmu(const struct host *host, int cpu)
{
    const size_t kind = (size_t)__builtin_ctz(host_kind_of(host, cpu));

    return kind < host->kind_count ? host->kinds[kind] : pmus_by_type(&host->pmus, PERF_TYPE_RAW);
}

bool host_idle_time(struct host *host, uint64_t *time)
{
    const bool is_known = idle_time_update(&host->idle, &host->counted, !host->is_restricted);

    *time = host->idle.total;
    return is_known;
}

const char *host_sysfs(const struct host *host)
{
    return host->sysfs;
}

int host_sysctl(const char *name)
{
    return (int)file_number(0, "/proc/sys/kernel", name);
}

bool host_may_have_hypervisor(void)
{
#ifdef __x86_64__
    unsigned int unused;
    unsigned int features = 0;

    __get_cpuid(1, &unused, &unused, &features, &unused);
    return features >> 31;
#else
    return true;
#endif
}
