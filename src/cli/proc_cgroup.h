/* Which cgroup a process is in, and which processes a cgroup has. */
#pragma once

#include "util/util.h"

/* Appends the processes in that folder of cgroups and below it, as ints for the caller to free. */
void proc_list_cgroup(const char *folder, struct vec *pids);
/*
 * The name of its cgroup, or NULL. It takes the number of /proc. With `for_limit`, a v1 controller of the CPU
 * comes first. The caller frees it.
 */
char *proc_cgroup(pid_t pid, bool for_limit);
