#include "util/pod_logs.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>

#define SUFFIX ".log"

enum {
    /* Of each of the two folders. A node has a few hundred pods at most, and a pod a few containers. */
    ENTRY_LIMIT = 16384,
    FILE_LIMIT = 256,
};

static void add_pod(struct pod_logs *logs, UNUSED int folder, const char *name)
{
    const char *first = strchr(name, '_');
    const char *last = strrchr(name, '_');

    if (first == last || pod_logs_find(logs, last + 1))
        return;
    tree_add(&logs->by_uid,
             ALLOC(struct pod, .uid = alloc_text(last + 1),
                   .namespace = alloc_format("%.*s", (int)(first - name), name),
                   .name = alloc_format("%.*s", (int)(last - first - 1), first + 1)),
             tree_by_name);
}

/* Takes the end off the text, from its last `mark`, and returns what came after that. */
static char *cut_at_last(char *text, char mark)
{
    char *found = strrchr(text, mark);

    if (!found)
        return text + strlen(text);
    *found = '\0';
    return found + 1;
}

static size_t length_before_id(const struct pod *pod, const char *container)
{
    return strlen(pod->name) + strlen(pod->namespace) + strlen(container) + strlen("__-");
}

size_t pod_logs_room_for_id(const struct pod *pod, const char *container)
{
    const size_t taken = length_before_id(pod, container) + strlen(SUFFIX);

    return taken < NAME_MAX ? NAME_MAX - taken : 0;
}

/* The link's own name may be cut anywhere, so the names come from where it points. */
static void add_link(struct pod_logs *logs, int folder, const char *name)
{
    char path[PATH_MAX] = "";

    if (readlinkat(folder, name, path, sizeof(path) - 1) < 0)
        return;

    const char *file = cut_at_last(path, '/');
    const char *container = cut_at_last(path, '/');
    struct pod *pod = (struct pod *)pod_logs_find(logs, cut_at_last(path, '_'));
    if (!pod || !*container)
        return;

    const char *id = name + MIN(length_before_id(pod, container), strlen(name));
    vec_append(&pod->links,
               ALLOC(struct pod_log, .container = alloc_text(container), .file = alloc_text(file),
                     .id = alloc_format("%.*s", (int)strspn(id, "0123456789abcdef"), id)));
}

static int read_folder(struct pod_logs *logs, const char *path,
                       void (*add)(struct pod_logs *logs, int folder, const char *name))
{
    DIR *folder = opendir(path);
    size_t count = 0;

    if (!folder)
        return -errno;
    for (const struct dirent *entry; (entry = readdir(folder)) && count++ < ENTRY_LIMIT;)
        add(logs, dirfd(folder), entry->d_name);
    closedir(folder);
    return count > ENTRY_LIMIT ? -E2BIG : 0;
}

void pod_logs_read(struct pod_logs *logs)
{
    *logs = (struct pod_logs){0};
    logs->pods_error = read_folder(logs, POD_LOGS, add_pod);
    logs->containers_error = read_folder(logs, CONTAINER_LOGS, add_link);
}

void pod_logs_free(struct vec *of_logs)
{
    vec_for_each (struct pod_log, log, of_logs) {
        free(log->container);
        free(log->file);
        free(log->id);
    }
    vec_free_items(of_logs);
}

static void free_pod(void *item)
{
    struct pod *pod = item;

    pod_logs_free(&pod->links);
    free(pod->uid);
    free(pod->namespace);
    free(pod->name);
    free(pod);
}

void pod_logs_clear(struct pod_logs *logs)
{
    tdestroy(logs->by_uid, free_pod);
    logs->by_uid = NULL;
}

const struct pod *pod_logs_find(const struct pod_logs *logs, const char *uid)
{
    return tree_find(&logs->by_uid, &uid, tree_by_name);
}

/* A log that was rotated is a new file, and has the old ones beside it. Its run began long before. */
static uint64_t time_of_birth(const char *folder, const char *file, const struct vec *neighbours)
{
    AUTO_FREE char *path = alloc_format("%s/%s", folder, file);
    struct statx status;

    vec_for_each (const char, other, neighbours)
        if (other != file && text_after(other, file))
            return 1;
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) < 0 ||
        !(status.stx_mask & STATX_BTIME))
        return 0;
    return (uint64_t)status.stx_btime.tv_sec * SECOND + status.stx_btime.tv_nsec;
}

void pod_logs_list_files(const struct pod *pod, struct vec *files)
{
    AUTO_FREE char *top = alloc_format(POD_LOGS "/%s_%s_%s", pod->namespace, pod->name, pod->uid);
    AUTO_FREE_ITEMS struct vec containers = {0};

    file_list_first_folders(top, &containers);
    vec_for_each (const char, container, &containers) {
        AUTO_FREE char *folder = alloc_format("%s/%s", top, container);
        AUTO_FREE_ITEMS struct vec names = {0};

        file_list_files(folder, &names);
        vec_for_each (const char, name, &names)
            if (fnmatch("*" SUFFIX, name, 0) == 0 && files->count < FILE_LIMIT)
                vec_append(files,
                           ALLOC(struct pod_log, .container = alloc_text(container), .file = alloc_text(name),
                                 .made_on = time_of_birth(folder, name, &names)));
    }
}
