/* Preloaded into PCP's trivial agent, it adds to each fetch one read of 10 events on each CPU. */
#include <dlfcn.h>
#include <err.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "pmda/pcp.h"

enum {
    EVENT_COUNT = 10,
    CPU_LIMIT = 8192,
};

static int leaders[CPU_LIMIT];
static int cpu_count;
static __typeof__(pmdaFetch) *real_fetch;

static int open_event(uint64_t config, int cpu, int leader)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof(attr),
                                         .config = config,
                                         .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                        PERF_FORMAT_TOTAL_TIME_RUNNING};
    const long fd = syscall(SYS_perf_event_open, &attr, -1, cpu, leader, 0);

    if (fd < 0)
        err(EXIT_FAILURE, "perf_event_open");
    return (int)fd;
}

static __attribute__((constructor)) void open_groups(void)
{
    static const uint64_t configs[EVENT_COUNT] = {0, 1, 2, 3, 4, 5, 6, 2, 3, 5};

    real_fetch = (__typeof__(pmdaFetch) *)dlsym(RTLD_NEXT, "pmdaFetch");
    for (; cpu_count < sysconf(_SC_NPROCESSORS_ONLN); cpu_count++) {
        leaders[cpu_count] = open_event(PERF_COUNT_SW_DUMMY, cpu_count, -1);
        for (size_t i = 0; i < EVENT_COUNT; i++)
            open_event(configs[i], cpu_count, leaders[cpu_count]);
    }
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): PCP's header names none */
int pmdaFetch(int count, pmID *pmids, pmdaResult **result, pmdaExt *ext)
{
    uint64_t values[4 + EVENT_COUNT];

    for (int cpu = 0; cpu < cpu_count; cpu++)
        if (read(leaders[cpu], values, sizeof(values)) != sizeof(values))
            err(EXIT_FAILURE, "read");
    return real_fetch(count, pmids, result, ext);
}
