/* What the agent asks of the kernel about a cgroup. */
#pragma once

#include "util/cgroup_files.h"

/* False only if no process has ever been in it. */
bool cgroups_has_run(const char *root, const char *name);
/* Whether perf_event_open can count v2 cgroups on this machine. */
int cgroups_check_kernel(const char *root, int cpu, struct reason *why);
