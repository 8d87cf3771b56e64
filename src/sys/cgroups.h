/* Finds the cgroups (v2) that match patterns, now and as they are made, with inotify. */
#pragma once

#include "sys/pattern.h"
#include "util/reason.h"
#include "util/vec.h"

struct cgroups;

int cgroups_open(struct cgroups **opened, struct reason *why);
void cgroups_close(struct cgroups *cgroups);
/* Readable when cgroups_drain() has news. */
int cgroups_fd(const struct cgroups *cgroups);
/* Where the cgroups are mounted. */
const char *cgroups_root(const struct cgroups *cgroups);

/* Watches for more matches of the pattern, and appends copies of the names that match now. */
int cgroups_find(struct cgroups *cgroups, const char *pattern, struct vec *names);
/*
 * Appends copies of the names of cgroups that were removed, and of new ones that match one of the patterns.
 * Returns -EOVERFLOW if the kernel dropped news, so that any cgroup may be gone.
 */
int cgroups_drain(struct cgroups *cgroups, const struct vec *patterns, struct vec *names);

/* A descriptor for perf_event_open. */
int cgroups_open_folder(const struct cgroups *cgroups, const char *name);
bool cgroups_folder_lives(int fd);
