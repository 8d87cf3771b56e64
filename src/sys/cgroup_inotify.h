/* A tree of the cgroups that lead to a match, which inotify keeps true. */
#pragma once

#include "sys/cgroup_walk.h"

struct cgroup_inotify {
    struct cgroup_tree *tree;
    int fd; /* readable when cgroup_inotify_step() has something to take */
    void *by_handle;
};

int cgroup_inotify_open(struct cgroup_inotify **opened, struct cgroup_listener listener, struct reason *why);
void cgroup_inotify_close(struct cgroup_inotify *inotify);
/* Takes a few hundred changes, as a step of the walk. Returns false if there was none. */
bool cgroup_inotify_step(struct cgroup_inotify *inotify);
