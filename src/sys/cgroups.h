/* The file system of cgroups (v2). A cgroup's name is its path below the root, escaped as in escape.h. */
#pragma once

#include "util/util.h"

/* Where they are mounted. The caller frees it. Returns -EOPNOTSUPP if they are not. */
int cgroups_find_root(char **root, struct reason *why);
/* The cgroup's folder. The caller frees it. */
char *cgroups_path(const char *root, const char *name);
/* False only if no process has ever been in it. */
bool cgroups_has_run(const char *root, const char *name);
/* Whether perf_event_open can count v2 cgroups on this machine. */
int cgroups_check_kernel(const char *root, int cpu, struct reason *why);
