#include "sys/cgroup_inotify.h"

#include <sys/inotify.h>

static int compare_handles(const void *a, const void *b)
{
    return COMPARE(((const struct cgroup *)a)->handle, ((const struct cgroup *)b)->handle);
}

static int admit(UNUSED void *context, UNUSED struct cgroup *cgroup, UNUSED int folder,
                 UNUSED const char *raw_part)
{
    return 0;
}

static int watch(void *context, struct cgroup *cgroup, int folder)
{
    struct cgroup_inotify *inotify = context;
    char path[32];

    if (cgroup->handle >= 0)
        return 0;
    /* inotify takes only a path, and this one is short at any depth. */
    snprintf(path, sizeof(path), "/proc/self/fd/%d", folder);
    cgroup->handle = inotify_add_watch(inotify->fd, path, IN_CREATE | IN_DELETE | IN_ONLYDIR);
    if (cgroup->handle < 0)
        return errno == ENOENT ? -ENOTSUP : -errno;
    tree_add(&inotify->by_handle, cgroup, compare_handles);
    return 0;
}

/* cgroupfs does not end the watch of a folder that is removed. */
static void forget(void *context, struct cgroup *cgroup)
{
    struct cgroup_inotify *inotify = context;

    if (cgroup->handle < 0)
        return;
    if (inotify->fd >= 0)
        inotify_rm_watch(inotify->fd, cgroup->handle);
    tdelete(cgroup, &inotify->by_handle, compare_handles);
}

int cgroup_inotify_open(struct cgroup_inotify **opened, struct cgroup_listener listener, struct reason *why)
{
    static const struct cgroup_source source = {.admit = admit, .watch = watch, .forget = forget};
    const int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);

    if (fd < 0)
        return reason_set(why, -errno, "the agent cannot watch for cgroups (%s)", strerror(errno));

    struct cgroup_inotify *inotify = ALLOC(struct cgroup_inotify, .fd = fd);
    const int error = cgroup_walk_open(&inotify->tree, &source, inotify, listener, why);
    if (error < 0) {
        close(fd);
        free(inotify);
        return error;
    }
    *opened = inotify;
    return 0;
}

void cgroup_inotify_close(struct cgroup_inotify *inotify)
{
    close(inotify->fd);
    inotify->fd = -1;
    cgroup_walk_close(inotify->tree);
    free(inotify);
}

static void take_change(const struct cgroup_inotify *inotify, const struct inotify_event *change)
{
    struct cgroup *parent =
        tree_find(&inotify->by_handle, &(struct cgroup){.handle = change->wd}, compare_handles);

    if (change->mask & IN_Q_OVERFLOW)
        inotify->tree->error = -EOVERFLOW;
    if (!parent || !(change->mask & IN_ISDIR))
        return;
    if (change->mask & IN_CREATE)
        cgroup_walk_add(inotify->tree, parent, change->name);
    else if (cgroup_find_child(parent, change->name))
        cgroup_tree_remove(inotify->tree, cgroup_find_child(parent, change->name));
}

bool cgroup_inotify_step(struct cgroup_inotify *inotify)
{
    /* The name of a cgroup can be as long as a path. */
    _Alignas(struct inotify_event) char buffer[2 * PATH_MAX];
    const ssize_t length = read(inotify->fd, buffer, sizeof(buffer));

    for (const char *at = buffer; length > 0 && at < buffer + length;) {
        const struct inotify_event *change = (const struct inotify_event *)at;

        take_change(inotify, change);
        at += sizeof(*change) + change->len;
    }
    return length > 0;
}
