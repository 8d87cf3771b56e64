#include "sys/cgroups.h"

#include <fcntl.h>
#include <mntent.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include "sys/perf_event.h"

/* Inside this file the root's name is "", so that a child's is always its parent's, a slash and a part. */
struct watch {
    int handle;
    char *name;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct watch *)a)->name, ((const struct watch *)b)->name);
}

char *cgroups_find_root(void)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    char *root = NULL;

    if (!mounts)
        return NULL;
    for (const struct mntent *mount; !root && (mount = getmntent(mounts));)
        if (strcmp(mount->mnt_type, "cgroup2") == 0)
            root = alloc_text(mount->mnt_dir);
    endmntent(mounts);
    errno = 0;
    return root;
}

int cgroups_open(struct cgroups **opened, bool watches, struct reason *why)
{
    char *root = cgroups_find_root();

    if (!root && errno == 0)
        return reason_set(why, -EOPNOTSUPP, "no cgroup v2 file system is mounted");

    const int fd = root && watches ? inotify_init1(IN_CLOEXEC | IN_NONBLOCK) : -1;
    if (!root || (watches && fd < 0)) {
        const int error = -errno;

        free(root);
        return reason_set(why, error, "the agent cannot watch for cgroups (%s)", strerror(-error));
    }
    *opened = ALLOC(struct cgroups, .root = root, .fd = fd);
    return 0;
}

int cgroups_join_epoll(const struct cgroups *cgroups, int epoll_fd, struct reason *why)
{
    if (epoll_ctl(epoll_fd, EPOLL_CTL_ADD, cgroups->fd, &(struct epoll_event){EPOLLIN, {.fd = 0}}) < 0)
        return reason_set(why, -ENOMEM, "the kernel cannot watch for cgroups");
    return 0;
}

static void free_watch(void *watch)
{
    free(((struct watch *)watch)->name);
    free(watch);
}

void cgroups_close(struct cgroups *cgroups)
{
    tree_clear(&cgroups->by_name);
    tdestroy(cgroups->by_handle, free_watch);
    if (cgroups->fd >= 0)
        close(cgroups->fd);
    free(cgroups->root);
    free(cgroups);
}

char *cgroups_path(const struct cgroups *cgroups, const char *name)
{
    AUTO_FREE char *raw = escape_undo(name);

    return alloc_format("%s%s", cgroups->root, raw);
}

/* cgroupfs does not end the watch of a folder that is removed. */
static void unwatch(struct cgroups *cgroups, const char *name)
{
    struct watch *watch = tree_find(&cgroups->by_name, &(struct watch){.name = (char *)name}, compare_names);

    if (!watch)
        return;
    inotify_rm_watch(cgroups->fd, watch->handle);
    tdelete(watch, &cgroups->by_name, compare_names);
    tdelete(watch, &cgroups->by_handle, tree_by_number);
    free_watch(watch);
}

static int add_watch(struct cgroups *cgroups, const char *name, const char *path)
{
    if (cgroups->fd < 0)
        return 0;

    const struct watch key = {.handle =
                                  inotify_add_watch(cgroups->fd, path, IN_CREATE | IN_DELETE | IN_ONLYDIR)};

    if (key.handle < 0)
        return -errno;
    if (tree_find(&cgroups->by_handle, &key, tree_by_number))
        return 0;
    unwatch(cgroups, name);

    struct watch *watch = ALLOC(struct watch, .handle = key.handle, .name = alloc_text(name));
    tree_add(&cgroups->by_handle, watch, tree_by_number);
    tree_add(&cgroups->by_name, watch, compare_names);
    return 0;
}

static char *child_name(const char *parent, const char *raw_part)
{
    AUTO_FREE char *part = escape_text(raw_part, "");

    return alloc_format("%s/%s", parent, part);
}

static int list_children(const char *path, const char *part, struct vec *raw_parts)
{
    if (pattern_is_glob(part))
        return file_list_folders(path, raw_parts);
    vec_append(raw_parts, escape_undo(part));
    return 0;
}

static bool is_any_folders(const char *rest)
{
    return strncmp(rest, PATTERN_ANY_FOLDERS, strlen(PATTERN_ANY_FOLDERS)) == 0;
}

static int descend(struct cgroups *cgroups, const char *name, const char *rest, struct vec *names);

/* The watch comes before the listing, so that no child is made unseen between the two. */
static int descend_into_children(struct cgroups *cgroups, const char *name, const char *path,
                                 const char *rest, struct vec *names)
{
    AUTO_FREE char *part = alloc_format("%.*s", (int)strcspn(rest + 1, "/"), rest + 1);
    const char *below = is_any_folders(rest) ? rest : rest + 1 + strlen(part);
    AUTO_FREE_ITEMS struct vec children = {0};
    int error = add_watch(cgroups, name, path);

    if (error == 0)
        error = list_children(path, part, &children);
    vec_for_each (const char, raw_part, &children) {
        AUTO_FREE char *child = child_name(name, raw_part);

        if (error == 0 && pattern_part_matches(part, child + strlen(name) + 1))
            error = descend(cgroups, child, below, names);
    }
    return error;
}

/* `rest` is what is left of the pattern below the cgroup. From PATTERN_ANY_FOLDERS on, it takes all names. */
static int descend(struct cgroups *cgroups, const char *name, const char *rest, struct vec *names)
{
    AUTO_FREE char *path = cgroups_path(cgroups, name);
    struct stat status;
    const bool has_more = *rest && rest[1];
    int error = 0;

    if (!has_more || is_any_folders(rest)) {
        error = stat(path, &status) < 0 ? -errno : 0;
        if (error == 0 && S_ISDIR(status.st_mode))
            vec_append(names, alloc_text(*name ? name : "/"));
    }
    if (error == 0 && has_more)
        error = descend_into_children(cgroups, name, path, rest, names);
    return error == -ENOENT || error == -ENOTDIR || error == -ENAMETOOLONG ? 0 : error;
}

/* What follows as many parts of the pattern as the name has, or NULL if those do not match. */
static const char *rest_below(const char *pattern, const char *name)
{
    const char *rest = pattern_is_word(pattern) ? PATTERN_ANY_FOLDERS : pattern;

    while (*name && !is_any_folders(rest)) {
        if (!*rest)
            return NULL;

        AUTO_FREE char *part = alloc_format("%.*s", (int)strcspn(rest + 1, "/"), rest + 1);
        AUTO_FREE char *folder = alloc_format("%.*s", (int)strcspn(name + 1, "/"), name + 1);
        if (!pattern_part_matches(part, folder))
            return NULL;
        rest += 1 + strlen(part);
        name += 1 + strlen(folder);
    }
    return rest;
}

/* Appends the matches at or below that cgroup. */
static int find_below(struct cgroups *cgroups, const char *name, const char *pattern, struct vec *names)
{
    const char *rest = rest_below(pattern, name);
    AUTO_FREE_ITEMS struct vec found = {0};
    const int error = rest ? descend(cgroups, name, rest, &found) : 0;

    vec_for_each (const char, candidate, &found)
        if (pattern_matches(pattern, candidate))
            vec_append(names, alloc_text(candidate));
    return error;
}

int cgroups_find(struct cgroups *cgroups, const char *pattern, struct vec *names)
{
    return find_below(cgroups, "", pattern, names);
}

static int take_news(struct cgroups *cgroups, const struct inotify_event *change, const struct vec *patterns,
                     struct vec *names)
{
    const struct watch *parent =
        tree_find(&cgroups->by_handle, &(struct watch){.handle = change->wd}, tree_by_number);
    int result = 0;

    if (!parent || !(change->mask & IN_ISDIR))
        return 0;

    AUTO_FREE char *name = child_name(parent->name, change->name);
    if (change->mask & IN_DELETE) {
        unwatch(cgroups, name);
        vec_append(names, alloc_text(name));
        return 0;
    }
    vec_for_each (const char, pattern, patterns) {
        const int error = find_below(cgroups, name, pattern, names);

        result = error < 0 ? error : result;
    }
    return result;
}

int cgroups_drain(struct cgroups *cgroups, const struct vec *patterns, struct vec *names)
{
    _Alignas(struct inotify_event) char buffer[4096];
    const ssize_t length = read(cgroups->fd, buffer, sizeof(buffer));
    int result = 0;

    for (const char *at = buffer; length > 0 && at < buffer + length;) {
        const struct inotify_event *change = (const struct inotify_event *)at;
        const int error =
            change->mask & IN_Q_OVERFLOW ? -EOVERFLOW : take_news(cgroups, change, patterns, names);

        result = error < 0 && result != -EOVERFLOW ? error : result;
        at += sizeof(*change) + change->len;
    }
    if (result == -EOVERFLOW)
        vec_for_each (const char, pattern, patterns)
            cgroups_find(cgroups, pattern, names);
    return result;
}

bool cgroups_inode(const char *path, uint64_t *inode)
{
    struct stat status;

    *inode = stat(path, &status) == 0 ? status.st_ino : 0;
    return *inode != 0 || errno == ENOENT || errno == ENOTDIR;
}

bool cgroups_has_run(const char *path)
{
    char text[32];

    /* The time of a process that is still in it is added only at a tick, so that is looked at first. */
    file_read(text, sizeof(text), "%s/cgroup.events", path);
    if (!text_after(text, "populated 0\n"))
        return true;
    file_read(text, sizeof(text), "%s/cpu.stat", path);
    return !text_after(text, "usage_usec 0\n");
}

int cgroups_check_kernel(const struct cgroups *cgroups, int cpu, struct reason *why)
{
    const int root = open(cgroups->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const int fd = root < 0 ? -errno : perf_open_leader(&perf_dummy, cpu, root);

    if (root >= 0)
        close(root);
    perf_sys_close(fd);
    /* Unmounting a v1 hierarchy does not free its controller while it has cgroups. */
    if (fd == -ENOENT || fd == -EBADF || fd == -EINVAL)
        return reason_set(why, -EOPNOTSUPP,
                          "the kernel counts no v2 cgroup: its perf_event controller is off or bound to "
                          "cgroup v1; boot with cgroup_no_v1=perf_event");
    return fd < 0 ? perf_explain(fd, &perf_dummy, cpu, why) : 0;
}
