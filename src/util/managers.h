/* What systemd, the container runtimes and Slurm call their cgroups. Names are escaped as in escape.h. */
#pragma once

#include "util/util.h"

/* Each returns NULL for a cgroup that is something else. The caller frees the result. */
/* A service that is not inside another unit or a container, so that none is counted twice. */
char *managers_unit(const char *name);
/* The id of a container, but not of its monitor. */
char *managers_container(const char *name);
/* Kubernetes' UID, or Podman's id, of the pod that a container is in. */
char *managers_pod(const char *name);
/* The id or SLUID of a Slurm job, but not of a step. */
char *managers_job(const char *name);
