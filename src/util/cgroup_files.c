#include "util/cgroup_files.h"

#include <linux/magic.h>
#include <mntent.h>
#include <sys/stat.h>
#include <sys/statfs.h>

/* Where a host with both versions of cgroups has its limits, under the same paths. */
#define V1_ROOT "/sys/fs/cgroup/cpu"

enum {
    MICROSECOND = 1000,
    /* A user can nest thousands, and limits are set on the nearest few. */
    ANCESTOR_LIMIT = 8,
};

/* A container can have its own part of the tree mounted, and the whole too. The older cgroup is the higher.
 */
int cgroups_find_root(char **root, struct reason *why)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    ino_t oldest = 0;

    *root = NULL;
    if (!mounts)
        return reason_set(why, -errno, "the mounts cannot be searched for cgroups (%s)", strerror(errno));
    for (const struct mntent *mount; oldest != 1 && (mount = getmntent(mounts));) {
        struct statfs system;
        struct stat folder;

        /* Another file system may have been mounted over it. */
        if (strcmp(mount->mnt_type, "cgroup2") != 0 || statfs(mount->mnt_dir, &system) < 0 ||
            system.f_type != CGROUP2_SUPER_MAGIC || stat(mount->mnt_dir, &folder) < 0 ||
            (*root && folder.st_ino >= oldest))
            continue;
        free(*root);
        *root = alloc_text(mount->mnt_dir);
        oldest = folder.st_ino;
    }
    endmntent(mounts);
    return *root
               ? 0
               : reason_set(
                     why, -EOPNOTSUPP,
                     "no cgroup v2 file system is mounted; in a container, mount the host's /sys/fs/cgroup");
}

bool cgroups_has_process(const char *folder, pid_t pid)
{
    AUTO_FREE char *path = alloc_format("%s/cgroup.procs", folder);
    FILE *file = fopen(path, "re");
    bool has = false;

    if (!file)
        return false;
    for (int listed; !has && fscanf(file, "%d", &listed) == 1;)
        has = listed == pid;
    fclose(file);
    return has;
}

int cgroups_check_view(const char *root, struct reason *why)
{
    struct stat folder;

    /* The machine's root is the first cgroup. A folder has a link for each folder in it, and two more. */
    if (stat(root, &folder) < 0 || folder.st_ino == 1 || folder.st_nlink > 2 ||
        !cgroups_has_process(root, getpid()))
        return 0;
    return reason_set(why, -EOPNOTSUPP,
                      "the agent can see only its own cgroup in %s, as in a container; mount the host's "
                      "/sys/fs/cgroup there",
                      root);
}

char *cgroups_path(const char *root, const char *name)
{
    AUTO_FREE char *raw = escape_undo(name);

    return alloc_format("%s%s", root, raw);
}

bool cgroups_is_below(const char *name, const char *other)
{
    const size_t length = strcmp(other, "/") == 0 ? 0 : strlen(other);

    return strncmp(name, other, length) == 0 && name[length] == '/' && strcmp(name, other) != 0;
}

/* Adds the number after the key, if the text has that. */
static bool add_number(uint64_t *sum, const char *text, const char *key, uint64_t factor)
{
    const char *found = text ? strstr(text, key) : NULL;

    if (found)
        *sum += strtoull(found + strlen(key), NULL, 10) * factor;
    return found != NULL;
}

static void add_up_ancestors(uint64_t *sum, const char *root, const char *name, const char *key,
                             uint64_t factor)
{
    AUTO_FREE char *path = cgroups_path(root, name);
    char text[1024];

    for (int level = 0; level < ANCESTOR_LIMIT; level++) {
        if (file_read(text, sizeof(text), "%s/cpu.stat", path) == 0)
            add_number(sum, text, key, factor);
        if (strlen(path) <= strlen(root))
            break;
        *strrchr(path, '/') = '\0';
    }
}

uint64_t cgroups_read_throttled(const char *root, const char *name)
{
    AUTO_FREE char *path = cgroups_path(root ? root : "", name);
    uint64_t sum = 0;
    char text[64];

    if (!root || access(V1_ROOT "/cpu.cfs_quota_us", F_OK) == 0)
        add_up_ancestors(&sum, V1_ROOT, name, "throttled_time ", 1);
    /* Since Linux 6.6 that one file has the ancestors' part too. */
    else if (file_read(text, sizeof(text), "%s/cpu.stat.local", path) < 0 ||
             !add_number(&sum, text, "throttled_usec ", MICROSECOND))
        add_up_ancestors(&sum, root, name, "throttled_usec ", MICROSECOND);
    return sum;
}

bool cgroups_read_times(const char *root, const char *name, uint64_t times[CGROUP_TIMES])
{
    AUTO_FREE char *path = cgroups_path(root, name);
    char pressure[256];
    char usage[64];

    memset(times, 0, CGROUP_TIMES * sizeof(*times));
    if (file_read(pressure, sizeof(pressure), "%s/cpu.pressure", path) < 0)
        return false;
    times[TIME_OBSERVED] = clock_now();
    times[TIME_THROTTLED] = cgroups_read_throttled(root, name);
    add_number(&times[TIME_STALLED], strstr(pressure, "full"), "total=", MICROSECOND);
    /* This comes last, and so tells that the cgroup was there for all of them. */
    return add_number(&times[TIME_WAITING], pressure, "total=", MICROSECOND) &&
           file_read(usage, sizeof(usage), "%s/cpu.stat", path) == 0 &&
           add_number(&times[TIME_RUNNING], usage, "usage_usec ", MICROSECOND);
}
