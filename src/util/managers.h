/* What systemd, the container runtimes and Slurm call their cgroups. Names are escaped as in escape.h. */
#pragma once

#include "util/util.h"

enum managed {
    MANAGED_NONE,
    MANAGED_SERVICE,   /* that is not inside another unit or a container, so that none is counted twice */
    MANAGED_CONTAINER, /* that is not inside another, but not its monitor */
    MANAGED_JOB,       /* of the host's Slurm, but not a step */
    MANAGED_COUNT,
};

/* What the folders down to a cgroup say of it. Zeroed, it is the root's. */
struct standing {
    enum managed kind;
    bool is_enclosed;   /* in a unit, a container or a guest, where services and jobs are not the host's */
    bool encloses;      /* its children are */
    bool is_containers; /* it is a container, or inside one */
    bool is_delegated;  /* it is a user's, so it is no service or job either */
};

/* Of the folder `part` in the folder `parent`, which is "" for the root. */
struct standing managers_judge(struct standing above, const char *parent, const char *part,
                               bool is_delegated);
/* The same for a whole name. It cannot tell who made the folders. */
struct standing managers_judge_name(const char *name);

/* Each returns NULL for a cgroup that is something else. The caller frees the result. */
char *managers_unit(const char *name);
/* These go by the last folders alone, so they also take a container that is inside another. */
char *managers_container(const char *name);
/* Kubernetes' UID, or Podman's id, of the pod that a container is in. */
char *managers_pod(const char *name);
/* Only Kubernetes' UID, and also for the pod's own cgroup. */
char *managers_kubernetes_pod(const char *name);
/* The cgroup of the outermost container that it is, or is in. */
char *managers_container_around(const char *name);
/* The id or SLUID. */
char *managers_job(const char *name);
