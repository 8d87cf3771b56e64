/* What the kernel lets the agent do, so that a refusal can name what is missing. */
#pragma once

#include <linux/capability.h>
#include <stdbool.h>

/* CAP_SYS_ADMIN stands in for CAP_PERFMON and CAP_BPF. */
bool capabilities_allow(unsigned int capability);
