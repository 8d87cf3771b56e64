/*
 * Preloaded into PCP's trivial agent, it adds to each fetch one read of 10 events on each CPU. A fetch of 10
 * metrics also gets an answer as large as that of those events, which was made beforehand.
 */
#include <dlfcn.h>
#include <err.h>
#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/syscall.h>

#include "pmda/pcp.h"
#include "util/vec.h"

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

static void keep_answer(UNUSED pmdaResult *result)
{
}

static pmdaResult *make_answer(pmID pmid)
{
    pmdaResult *answer = calloc(1, sizeof(*answer) + EVENT_COUNT * sizeof(pmValueSet *));
    pmValueSet *set = calloc(1, sizeof(*set) + (size_t)cpu_count * sizeof(pmValue));
    pmValueBlock *number = calloc(1, PM_VAL_HDR_SIZE + sizeof(uint64_t));

    if (!answer || !set || !number)
        err(EXIT_FAILURE, "calloc");
    *number = (pmValueBlock){.vtype = PM_TYPE_U64, .vlen = PM_VAL_HDR_SIZE + sizeof(uint64_t)};
    *set = (pmValueSet){.pmid = pmid, .numval = cpu_count, .valfmt = PM_VAL_DPTR};
    for (int cpu = 0; cpu < cpu_count; cpu++)
        ((pmValue *)((char *)set + offsetof(pmValueSet, vlist)))[cpu] = (pmValue){cpu, {.pval = number}};
    for (pmValueSet **place = answer->vset; answer->numpmid < EVENT_COUNT; answer->numpmid++)
        *place++ = set;
    return answer;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): PCP's header names none */
int pmdaFetch(int count, pmID *pmids, pmdaResult **result, pmdaExt *ext)
{
    static pmdaResult *answer;
    static pmdaResultCallBack free_result;
    uint64_t values[4 + EVENT_COUNT];

    for (int cpu = 0; cpu < cpu_count; cpu++)
        if (read(leaders[cpu], values, sizeof(values)) != sizeof(values))
            err(EXIT_FAILURE, "read");
    free_result = free_result ? free_result : ext->e_resultCallBack;
    ext->e_resultCallBack = count == EVENT_COUNT ? keep_answer : free_result;
    if (count != EVENT_COUNT)
        return real_fetch(count, pmids, result, ext);
    *result = answer = answer ? answer : make_answer(pmids[0]);
    return 0;
}
