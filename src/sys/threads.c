#include "sys/threads.h"

#include <inttypes.h>
#include <sys/stat.h>

/* The kernel's PF_EXITING. */
#define FLAG_EXITING 0x4U

int threads_stat(pid_t pid, struct process_stat *stat)
{
    char line[1024];
    const int error = file_read(line, sizeof(line), "/proc/%d/stat", pid);
    /* The command is in brackets, and may have any character. */
    const char *start = strchr(line, '(');
    const char *end = strrchr(line, ')');
    struct process_stat found;
    unsigned int flags;

    if (error < 0 && error != -ENOENT)
        return error;
    if (!start || !end ||
        sscanf(end, ") %*c %d %*s %*s %*s %*s %u %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %zu %*s %" SCNu64,
               &found.parent, &flags, &found.threads, &found.start_time) != 4)
        return -ESRCH;
    found.main_thread_exits = flags & FLAG_EXITING;
    snprintf(found.command, COMMAND_SIZE, "%.*s", (int)(end - start - 1), start + 1);
    *stat = found;
    return 0;
}

/* Whether the line has the same id each time: the real one, the effective one, the saved one and that for
 * files. */
static bool has_one_id(char *status, const char *key, unsigned long *id)
{
    char *at = strstr(status, key);

    if (!at)
        return false;
    *id = strtoul(at + strlen(key), &at, 10);
    for (int i = 0; i < 3; i++)
        if (strtoul(at, &at, 10) != *id)
            return false;
    return true;
}

owner_id threads_owner(pid_t id)
{
    AUTO_FREE char *path = alloc_format("/proc/%d/status", id);
    char status[4096];
    struct stat file;
    unsigned long uid, gid;

    if (stat(path, &file) < 0 || file_read(status, sizeof(status), "%s", path) < 0)
        return errno == ENOENT || errno == ESRCH ? OWNER_UNSEEN : OWNER_MIXED;
    /* The file is root's if the task has gained rights, or guards its memory; but also once it has none. */
    if (!has_one_id(status, "\nUid:", &uid) || !has_one_id(status, "\nGid:", &gid) ||
        (file.st_uid != uid && strstr(status, "\nVmSize:")))
        return OWNER_MIXED;
    return OWNER_OF_UID(uid);
}

uint64_t threads_ticks_now(void)
{
    return clock_since_boot() / (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

int threads_of_process(struct thread_ids *threads, pid_t pid)
{
    AUTO_FREE char *folder = alloc_format("/proc/%d/task", pid);
    AUTO_FREE_ITEMS struct vec names = {0};
    const int error = file_list_folders(folder, &names);

    threads->ids = alloc_resize(threads->ids, threads->count + names.count, sizeof(*threads->ids));
    vec_for_each (const char, name, &names)
        threads->ids[threads->count++] = (pid_t)strtol(name, NULL, 10);
    return error == -ENOENT || error == -ESRCH ? 0 : error;
}
