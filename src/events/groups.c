#include "events/groups.h"

#define TOPDOWN                                                                                              \
    "topdown_slots topdown_retiring topdown_bad_speculation topdown_frontend_bound topdown_backend_bound "
#define STALLED "stalled_cycles stalled_memory "

/* Each ratio's two events are neighbours, so that they stay in one group when a list does not fit the PMU. */
const struct built_in_group built_in_groups[] = {
    {"ipc", "TOT_INS TOT_CYC | perf::INSTRUCTIONS perf::CYCLES", false},
    {"cache",
     "L1_DCA L1_DCM perf::CACHE-REFERENCES perf::CACHE-MISSES | L1_DCA L1_DCM"
     "| perf::CACHE-REFERENCES perf::CACHE-MISSES",
     false},
    {"branch",
     "BR_INS BR_MSP misses_branch | BR_INS BR_MSP | perf::BRANCH-INSTRUCTIONS perf::BRANCH-MISSES"
     "| BR_MSP | perf::BRANCH-MISSES",
     false},
    {"tlb",
     "TLB_DM TLB_IM perf::DTLB-LOADS perf::DTLB-LOAD-MISSES loads_retired misses_dtlb"
     "| TLB_DM TLB_IM perf::DTLB-LOADS perf::DTLB-LOAD-MISSES misses_dtlb"
     "| TLB_DM TLB_IM perf::DTLB-LOADS perf::DTLB-LOAD-MISSES | TLB_DM TLB_IM"
     "| perf::DTLB-LOADS perf::DTLB-LOAD-MISSES perf::ITLB-LOAD-MISSES"
     "| perf::DTLB-LOAD-MISSES perf::ITLB-LOAD-MISSES | TLB_DM | perf::DTLB-LOAD-MISSES",
     false},
    /* The kernel has no generic event for floating point. */
    {"flops", "FP_OPS SP_OPS DP_OPS | FP_OPS | SP_OPS DP_OPS | FP_INS", false},
    {"stalls",
     "TOT_CYC RES_STL STL_ICY | TOT_CYC RES_STL"
     "| perf::CYCLES perf::STALLED-CYCLES-FRONTEND perf::STALLED-CYCLES-BACKEND"
     "| perf::CYCLES perf::STALLED-CYCLES-FRONTEND",
     false},
    {"os", "perf::PAGE-FAULTS perf::MAJOR-FAULTS perf::CONTEXT-SWITCHES perf::CPU-MIGRATIONS", false},
    {"topdown",
     "topdown_slots topdown_retiring | topdown_slots topdown_bad_speculation"
     "| topdown_slots topdown_frontend_bound | topdown_slots topdown_backend_bound",
     true},
    {"topdown2",
     TOPDOWN "topdown2_fetch_latency"
             "|" TOPDOWN "topdown2_mispredicts_part topdown2_mispredicts_whole"
             "|" TOPDOWN "topdown2_memory_part topdown2_memory_whole topdown2_memory_extra"
             "|" TOPDOWN
             "topdown2_heavy_part topdown2_heavy_whole topdown2_heavy_extra_part topdown2_heavy_extra_whole",
     true},
    {"memory_stalls",
     STALLED "stalled_l1"
             "|" STALLED
             "stalled_l2 stalled_l2_part stalled_l2_extra stalled_l2_extra_part stalled_l2_extra_whole"
             "|" STALLED "stalled_l3 |" STALLED "stalled_dram |" STALLED "stalled_store",
     true},
    {"memory", "memory_read_bytes | memory_write_bytes", true},
    {"energy", "energy_package | energy_dram", true},
    {"frequency", "frequency_cycles frequency_time", false},
    {"misses", "misses_branch TOT_INS | misses_l1d TOT_INS | misses_llc TOT_INS | misses_dtlb TOT_INS", true},
    {0},
};
