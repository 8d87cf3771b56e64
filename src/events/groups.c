#include "events/groups.h"

/* Each ratio's two events are neighbours, so that they stay in one group when a list does not fit the PMU. */
const struct built_in_group built_in_groups[] = {
    {"ipc", "TOT_INS TOT_CYC | perf::INSTRUCTIONS perf::CYCLES"},
    {"cache", "L1_DCA L1_DCM perf::CACHE-REFERENCES perf::CACHE-MISSES | L1_DCA L1_DCM"
              "| perf::CACHE-REFERENCES perf::CACHE-MISSES"},
    {"branch",
     "BR_INS BR_MSP | perf::BRANCH-INSTRUCTIONS perf::BRANCH-MISSES | BR_MSP | perf::BRANCH-MISSES"},
    {"tlb", "TLB_DM TLB_IM perf::DTLB-LOADS perf::DTLB-LOAD-MISSES | TLB_DM TLB_IM"
            "| perf::DTLB-LOADS perf::DTLB-LOAD-MISSES perf::ITLB-LOAD-MISSES"
            "| perf::DTLB-LOAD-MISSES perf::ITLB-LOAD-MISSES | TLB_DM | perf::DTLB-LOAD-MISSES"},
    /* The kernel has no generic event for floating point. */
    {"flops", "FP_OPS | SP_OPS DP_OPS | FP_INS"},
    {"stalls", "TOT_CYC RES_STL STL_ICY | TOT_CYC RES_STL"
               "| perf::CYCLES perf::STALLED-CYCLES-FRONTEND perf::STALLED-CYCLES-BACKEND"
               "| perf::CYCLES perf::STALLED-CYCLES-FRONTEND"},
    {"os", "perf::PAGE-FAULTS perf::MAJOR-FAULTS perf::CONTEXT-SWITCHES perf::CPU-MIGRATIONS"},
    {0},
};
