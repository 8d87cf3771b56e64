/* The file system of cgroups (v2). A cgroup's name is its path below the root, escaped as in escape.h. */
#pragma once

#include "util/util.h"

/* What the kernel adds up for a cgroup with its descendants. */
enum cgroup_time {
    TIME_OBSERVED,  /* that has passed */
    TIME_RUNNING,   /* summed over the CPUs */
    TIME_WAITING,   /* in which some thread waited for a CPU, averaged over the CPUs that the cgroup wanted */
    TIME_STALLED,   /* the part of that in which none of its threads had that CPU */
    TIME_THROTTLED, /* summed over the CPUs */
    CGROUP_TIMES,
};

/* Where they are mounted. The caller frees it. Returns -EOPNOTSUPP if they are not. */
int cgroups_find_root(char **root, struct reason *why);
/* Returns -EOPNOTSUPP if all that is mounted there is the caller's own cgroup. */
int cgroups_check_view(const char *root, struct reason *why);
/* In that very folder. The processes of other PID namespaces are all 0. */
bool cgroups_has_process(const char *folder, pid_t pid);
/* The cgroup's folder. The caller frees it. */
char *cgroups_path(const char *root, const char *name);
bool cgroups_is_below(const char *name, const char *other);

/* In nanoseconds. Returns false if the cgroup is gone, or the kernel keeps no pressure for it. */
bool cgroups_read_times(const char *root, const char *name, uint64_t times[CGROUP_TIMES]);
/* TIME_THROTTLED alone: by the cgroup's own limit, or by an ancestor's. The root may be NULL. */
uint64_t cgroups_read_throttled(const char *root, const char *name);
