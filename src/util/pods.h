/* What Kubernetes calls a container's cgroup, learned from the node alone. */
#pragma once

#include "util/pod_logs.h"

/* The container that holds a pod's namespaces. cAdvisor calls it so too. */
#define SANDBOX "POD"

#define LABEL_NAMESPACE "namespace"
#define LABEL_POD "pod_name"
#define LABEL_CONTAINER "container_name"

/* They are escaped as in escape.h. Zeroed, it has none. */
struct pod_names {
    char *namespace;
    char *pod;
    char *container; /* NULL for the pod's own cgroup, or if it is not known */
};

struct pod_cgroup {
    const char *root;
    const char *name;
    uint64_t id;      /* the inode of its folder */
    uint64_t made_on; /* the time of day, or 0 if that is not known exactly */
};

/* Fills in what the logs tell now, and keeps the rest. Returns whether a later look may tell more. */
bool pods_name(const struct pod_logs *logs, const struct pod_cgroup *cgroup, struct pod_names *names);
void pod_names_clear(struct pod_names *names);
