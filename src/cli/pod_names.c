#include "cli/pod_names.h"

#include <sys/stat.h>

#include "util/cgroup_files.h"
#include "util/managers.h"

/* Of the folders, for the cgroups that are asked for in one go. */
#define FRESH (500 * MILLISECOND)

struct named {
    char *cgroup; /* first, for tree_by_name() */
    struct pod_names names;
    char *title;
};

static void *known;

static const struct named *find(const char *cgroup)
{
    return cgroup ? tree_find(&known, &cgroup, tree_by_name) : NULL;
}

/* Takes over the names. */
static void keep(const char *cgroup, struct pod_names names)
{
    AUTO_FREE char *id = managers_container(cgroup);
    struct named *named = ALLOC(struct named, alloc_text(cgroup), names, NULL);

    if (names.pod)
        named->title = alloc_format("%s/%s", names.namespace, names.pod);
    if (names.pod && id)
        alloc_append(&named->title, names.container ? "/%s" : "/%.12s",
                     names.container ? names.container : id);
    tree_add(&known, named, tree_by_name);
}

void pod_names_take(const char *cgroup, const char *text)
{
    AUTO_FREE char *copy = text && strchr(text, '/') && !find(cgroup) ? alloc_text(text) : NULL;
    char *rest = copy;
    struct pod_names names;

    if (!copy)
        return;
    names.namespace = alloc_text(strsep(&rest, "/"));
    names.pod = alloc_text(strsep(&rest, "/"));
    names.container = rest ? alloc_text(rest) : NULL;
    keep(cgroup, names);
}

static bool is_inside_container(const char *cgroup)
{
    const struct standing standing = managers_judge_name(cgroup);

    return standing.is_containers && standing.kind != MANAGED_CONTAINER;
}

/* Any user or container can give a cgroup of their own a pod's UID. */
const struct pod_names *pod_names_read(const char *root, const char *cgroup)
{
    static struct pod_logs logs;
    static uint64_t read_at;
    AUTO_FREE char *uid = root && cgroup && !find(cgroup) ? managers_kubernetes_pod(cgroup) : NULL;
    AUTO_FREE char *folder = uid ? cgroups_path(root, cgroup) : NULL;
    struct pod_names names = {0};
    struct stat status;

    if (!folder || stat(folder, &status) < 0 || status.st_uid != 0 || is_inside_container(cgroup))
        return pod_names_of(cgroup);
    if (read_at == 0 || clock_now() > read_at + FRESH) {
        pod_logs_clear(&logs);
        pod_logs_read(&logs);
        read_at = clock_now();
    }
    pods_name(&logs, &(struct pod_cgroup){root, cgroup, status.st_ino, 0}, &names);
    keep(cgroup, names);
    return pod_names_of(cgroup);
}

const char *pod_names_read_around(const char *root, const char *cgroup)
{
    AUTO_FREE char *name = cgroup && strstr(cgroup, "kubepods") ? managers_container_around(cgroup) : NULL;

    return pod_names_read(root, name) ? find(name)->cgroup : NULL;
}

const struct pod_names *pod_names_of(const char *cgroup)
{
    const struct named *named = find(cgroup);

    return named && named->title ? &named->names : NULL;
}

const char *pod_names_title(const char *cgroup)
{
    return pod_names_of(cgroup) ? find(cgroup)->title : cgroup;
}

bool pod_names_has_container(const char *word)
{
    return strchr(word, '/') != strrchr(word, '/');
}

bool pod_names_match(const struct pod_names *names, const char *word)
{
    if (!names || (pod_names_has_container(word) && !names->container))
        return false;

    AUTO_FREE char *whole =
        strchr(word, '/') ? alloc_format("%s/%s", names->namespace, names->pod) : alloc_text(names->pod);
    if (pod_names_has_container(word))
        alloc_append(&whole, "/%s", names->container);
    return strcmp(whole, word) == 0;
}
