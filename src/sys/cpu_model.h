/* What a CPU says of itself. */
#pragma once

#include "sys/host.h"

/*
 * As perf names it: GenuineIntel-6-55 and AuthenticAMD-25-11, or the MIDR on Arm, as 0x410fd4f1. Intel's
 * other kinds of core end in their PMU's name, as in GenuineIntel-6-97-atom. The caller frees it.
 */
char *cpu_model_name(const struct host *host, int cpu);
/* Of the TSC, or of Arm's system counter; or 0. On x86 it measures for 10 ms. */
double cpu_model_reference_hz(void);
/* The model that an imported table is for, which covers all kinds of core. The caller frees it. */
char *cpu_model_of_tables(const struct host *host);
