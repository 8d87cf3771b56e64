/* What Kubernetes calls the cgroups that the command shows. They last as long as the program. */
#pragma once

#include "util/pods.h"

/* From its value of papi.attached.cgroup_pod, which may be NULL. */
void pod_names_take(const char *cgroup, const char *text);
/* From this machine's folders. It returns the same as pod_names_of(). */
const struct pod_names *pod_names_read(const char *root, const char *cgroup);
/* The same for the container that a cgroup is in. Returns its cgroup, or NULL if it has no names. */
const char *pod_names_read_around(const char *root, const char *cgroup);

/* NULL unless one of those has found some. The cgroup may be NULL. */
const struct pod_names *pod_names_of(const char *cgroup);
/* NAMESPACE/POD/CONTAINER, or else the cgroup itself. */
const char *pod_names_title(const char *cgroup);
/* Whether the word is NAMESPACE/POD/CONTAINER of those names, or NAMESPACE/POD, or POD. They may be NULL. */
bool pod_names_match(const struct pod_names *names, const char *word);
/* Whether such a word is of one container. */
bool pod_names_has_container(const char *word);
