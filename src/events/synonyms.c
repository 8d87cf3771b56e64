#include "events/synonyms.h"

#include <fnmatch.h>
#include <linux/perf_event.h>
#include <papi.h>

#include "events/name.h"

static bool matches(const char *pattern, const char *word)
{
    return fnmatch(pattern, word, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

char *synonyms_of_perf(const char *word)
{
    static const char *const caches[][2] = {
        {"L1-DCACHE", "@(L1-dcache|l1-d|l1d|L1-data)"},
        {"L1-ICACHE", "@(L1-icache|l1-i|l1i|L1-instruction)"},
        {"LLC", "@(LLC|L2)"},
        {"DTLB", "@(dTLB|d-tlb|Data-TLB)"},
        {"ITLB", "@(iTLB|i-tlb|Instruction-TLB)"},
        {"BRANCH", "@(branch|bpu|btb|bpc)"},
        {"NODE", "node"},
    };
    /* With no operation it is loads, and with no result accesses. */
    static const char *const operations[][3] = {
        {"LOADS", "LOAD-MISSES", "?(-@(load|loads|read))"},
        {"STORES", "STORE-MISSES", "-@(store|stores|write)"},
        {"PREFETCHES", "PREFETCH-MISSES", "-@(prefetch|prefetches|speculative-read|speculative-load)"},
    };
    static const char *const results[] = {"?(-@(refs|reference|ops|access))", "-@(miss|misses)"};

    /* These always count 0, so they are not worth a place in the list. */
    if (matches("@(dummy|bpf-output)", word))
        return alloc_format("pmu.software.config_0x%x",
                            matches("dummy", word) ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_BPF_OUTPUT);
    /* A word with no dash is left to the config and to sysfs. */
    for (size_t cache = 0; cache < COUNT_OF(caches) && strchr(word, '-'); cache++) {
        for (size_t i = 0; i < COUNT_OF(operations) * 2; i++) {
            AUTO_FREE char *pattern =
                alloc_format("%s%s%s", caches[cache][1], operations[i / 2][2], results[i % 2]);

            if (matches(pattern, word) && !matches("branch-misses", word))
                return alloc_format("perf::%s-%s", caches[cache][0], operations[i / 2][i % 2]);
        }
    }
    return NULL;
}

bool synonyms_is_of_tool(const char *word)
{
    return matches("@(duration|user|system)_time", word);
}

const struct fixed_counter *synonyms_of_intel(const char *name)
{
    /* Each _P is the same event on a general counter. */
    static const struct fixed_counter counters[] = {
        {"INST_RETIRED:ANY", "perf.INSTRUCTIONS"},   {"INST_RETIRED:ANY_P", "perf.INSTRUCTIONS"},
        {"CPU_CLK_UNHALTED:THREAD", "perf.CYCLES"},  {"CPU_CLK_UNHALTED:THREAD_P", "perf.CYCLES"},
        {"CPU_CLK_UNHALTED:CORE", "perf.CYCLES"},    {"CPU_CLK_UNHALTED:CORE_P", "perf.CYCLES"},
        {"CPU_CLK_UNHALTED:REF", "perf.REF.CYCLES"}, {"CPU_CLK_UNHALTED:REF_TSC", "perf.REF.CYCLES"},
        {"TOPDOWN:SLOTS", "pmu.cpu.slots"},
    };
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();

    for (size_t i = 0; i < COUNT_OF(counters) && hardware && hardware->vendor == PAPI_VENDOR_INTEL; i++) {
        AUTO_FREE char *mapped = name_from_spelling(counters[i].spelling);

        if (strcasecmp(mapped, name) == 0)
            return &counters[i];
    }
    return NULL;
}
