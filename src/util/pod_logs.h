/*
 * What the kubelet's folders of logs tell of the node's pods. No log is read, only the names:
 *
 *     /var/log/pods/NAMESPACE_POD_UID/CONTAINER/RESTARTS.log
 *     /var/log/containers/POD_NAMESPACE_CONTAINER-ID.log, a link to that
 */
#pragma once

#include "util/util.h"

#define POD_LOGS "/var/log/pods"
#define CONTAINER_LOGS "/var/log/containers"

/* The log of one run of a container. */
struct pod_log {
    char *container;
    char *file;
    char *id;         /* of a link: as much as its name had room for, which may be nothing */
    uint64_t made_on; /* of a file: the time of day, or 0 if that is not known */
};

struct pod {
    char *uid; /* first, for tree_by_name() */
    char *namespace;
    char *name;
    struct vec links; /* of struct pod_log */
};

struct pod_logs {
    void *by_uid;
    /* Of the two folders. */
    int pods_error;
    int containers_error;
};

void pod_logs_read(struct pod_logs *logs);
void pod_logs_clear(struct pod_logs *logs);
/* NULL if it has no folder. */
const struct pod *pod_logs_find(const struct pod_logs *logs, const char *uid);

/* Appends the files in the pod's folder, for pod_logs_free(). */
void pod_logs_list_files(const struct pod *pod, struct vec *files);
void pod_logs_free(struct vec *of_logs);
/* How many digits of that container's id its link can have. */
size_t pod_logs_room_for_id(const struct pod *pod, const char *container);
