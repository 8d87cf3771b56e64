/* What perf's formulas may ask of the machine, as #smt_on. */
#pragma once

#include "sys/host.h"

enum constant {
    CONSTANT_SMT_ON,
    CONSTANT_CORE_WIDE,
    CONSTANT_PACKAGES,
    CONSTANT_DIES,
    CONSTANT_CORES,
    CONSTANT_CPUS,
    CONSTANT_CPUS_ONLINE,
    CONSTANT_TSC_HZ,
    CONSTANT_SLOTS,
    CONSTANT_HAS_PMEM,
};

/* Returns false if it has none here. */
bool constant_value(const struct host *host, enum constant constant, uint64_t *value);
bool constant_smt_is_on(const struct host *host);
