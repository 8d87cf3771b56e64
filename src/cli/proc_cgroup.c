#include "cli/proc_cgroup.h"

#include <limits.h>
#include <pthread.h>

#include "cli/proc.h"
#include "util/cgroup_files.h"

/* That one, and all below it. */
static void list_folders(const char *top, struct vec *folders)
{
    vec_append(folders, alloc_text(top));
    vec_for_each (const char, path, folders) {
        AUTO_FREE_ITEMS struct vec children = {0};

        file_list_folders(path, &children);
        vec_for_each (const char, child, &children)
            vec_append(folders, alloc_format("%s/%s", path, child));
    }
}

void proc_list_cgroup(const char *folder, struct vec *pids)
{
    AUTO_FREE_ITEMS struct vec folders = {0};

    list_folders(folder, &folders);
    vec_for_each (const char, path, &folders) {
        AUTO_FREE char *procs = alloc_format("%s/cgroup.procs", path);

        proc_read_numbers(procs, pids);
    }
}

static char *read_cgroup(const char *process, bool for_limit, bool *is_v1)
{
    char text[4 * PATH_MAX];
    const char *found = NULL;

    file_read(text, sizeof(text), "/proc/%s/cgroup", process);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const char *controllers = strchr(line, ':');
        const char *path = controllers ? strchr(controllers + 1, ':') : NULL;

        *is_v1 = path && for_limit && (text_after(controllers, ":cpu:") || text_after(controllers, ":cpu,"));
        if (*is_v1)
            return escape_text(path + 1, "");
        if (path && path == controllers + 1)
            found = path + 1;
    }
    return found ? escape_text(found, "") : NULL;
}

/* The root of this cgroup namespace, if a higher one is mounted, as in a pod that has the node's; or NULL. */
static char *namespace_root;

static void find_namespace_root(void)
{
    AUTO_FREE char *own = read_cgroup("self", false, &(bool){false});
    AUTO_FREE char *root = NULL;
    AUTO_FREE_ITEMS struct vec folders = {0};

    if (!own || text_after(own, "/..") || cgroups_find_root(&root, &(struct reason){""}) < 0)
        return;

    AUTO_FREE char *expected = cgroups_path(root, own);
    if (cgroups_has_process(expected, getpid()))
        return;
    list_folders(root, &folders);
    vec_for_each (const char, folder, &folders) {
        AUTO_FREE char *name = escape_text(folder + strlen(root), "");
        const size_t below = strcmp(own, "/") == 0 ? 0 : strlen(own);

        if (!namespace_root && strlen(name) > below && cgroups_has_process(folder, getpid()))
            namespace_root = alloc_format("%.*s", (int)(strlen(name) - below), name);
    }
}

char *proc_cgroup(pid_t pid, bool for_limit)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    AUTO_FREE char *process = alloc_format("%d", pid);
    bool is_v1 = false;
    AUTO_FREE char *path = read_cgroup(process, for_limit, &is_v1);

    pthread_once(&once, find_namespace_root);
    if (!path || is_v1 || !namespace_root)
        return path ? alloc_text(path) : NULL;

    char *name = alloc_text(namespace_root);
    for (char *rest = path, *part; (part = strsep(&rest, "/"));) {
        if (strcmp(part, "..") == 0 && *name)
            *strrchr(name, '/') = '\0';
        else if (*part)
            alloc_append(&name, "/%s", part);
    }
    alloc_append(&name, "%s", *name ? "" : "/");
    return name;
}
