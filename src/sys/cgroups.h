/* Finds the cgroups (v2) that match patterns, now and, with inotify, as they are made. */
#pragma once

#include "sys/pattern.h"

struct cgroups {
    char *root; /* where they are mounted */
    int fd;     /* readable when cgroups_drain() has news; -1 if nothing is watched */
    void *by_handle;
    void *by_name;
};

/* Where they are mounted, or NULL; errno is then 0 if they are not. The caller frees it. */
char *cgroups_find_root(void);
int cgroups_open(struct cgroups **opened, bool watches, struct reason *why);
/* With 0 as its data, which is no PID. */
int cgroups_join_epoll(const struct cgroups *cgroups, int epoll_fd, struct reason *why);
void cgroups_close(struct cgroups *cgroups);

/* Watches for more matches of the pattern, and appends copies of the names that match now. */
int cgroups_find(struct cgroups *cgroups, const char *pattern, struct vec *names);
/*
 * Appends copies of the names of cgroups that were removed, and of new ones that match one of the patterns.
 * Returns -EOVERFLOW if the kernel dropped news, so that any cgroup may be gone.
 */
int cgroups_drain(struct cgroups *cgroups, const struct vec *patterns, struct vec *names);

/* The cgroup's folder. The caller frees it. */
char *cgroups_path(const struct cgroups *cgroups, const char *name);
/* It differs for a cgroup that is made again, and is 0 if there is none. Returns false if it cannot tell. */
bool cgroups_inode(const char *path, uint64_t *inode);
/* False only if no process has ever been in it. */
bool cgroups_has_run(const char *path);
/* Whether perf_event_open can count v2 cgroups on this machine. */
int cgroups_check_kernel(const struct cgroups *cgroups, int cpu, struct reason *why);
