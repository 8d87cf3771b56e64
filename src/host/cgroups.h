/*
 * Finds the cgroups (v2) that match patterns, now and as they are made, with inotify. A name is the path
 * below the cgroup root, escaped as in escape.h, and patterns match names.
 */
#pragma once

#include "base/list.h"
#include "base/reason.h"

struct cgroups;

int cgroups_open(struct cgroups **opened, struct reason *why);
void cgroups_close(struct cgroups *cgroups);
/* Readable when cgroups_drain() has news. */
int cgroups_fd(const struct cgroups *cgroups);

/* What a user typed, in the form that patterns have, or NULL and why. The caller frees it. */
char *cgroups_pattern(const struct cgroups *cgroups, const char *word, struct reason *why);
bool cgroups_is_glob(const char *pattern);
bool cgroups_match(const char *pattern, const char *name);

/* Watches for more matches of the pattern, and appends copies of the names that match now. */
int cgroups_find(struct cgroups *cgroups, const char *pattern, struct list *names);
/*
 * Appends copies of the names of cgroups that were removed, and of new ones that match one of the patterns.
 * Returns -EOVERFLOW if the kernel dropped news, so that any cgroup may be gone.
 */
int cgroups_drain(struct cgroups *cgroups, const struct list *patterns, struct list *names);

/* A descriptor for perf_event_open. */
int cgroups_open_folder(const struct cgroups *cgroups, const char *name);
bool cgroups_folder_lives(int fd);
