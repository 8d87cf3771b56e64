#include "cli/proc.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <sys/syscall.h>

#include "util/cgroup_files.h"
#include "util/sampler.h"

/* The kernel's PROC_PID_INIT_INO. */
#define FIRST_NAMESPACE 0xEFFFFFFCU

bool proc_is_own(void)
{
    char link[16] = "";

    return readlink("/proc/self", link, sizeof(link) - 1) > 0 && strtol(link, NULL, 10) == getpid();
}

bool proc_has_all(void)
{
    return sampler_pid_namespace() == FIRST_NAMESPACE;
}

pid_t proc_number_of(pid_t pid)
{
    char text[512];

    if (proc_is_own())
        return pid;

    const int fd = (int)syscall(SYS_pidfd_open, pid, 0);
    if (fd < 0)
        return 0;
    file_read(text, sizeof(text), "/proc/self/fdinfo/%d", fd);
    close(fd);

    const char *line = strstr(text, "\nPid:");
    return line ? (pid_t)MAX(strtol(line + strlen("\nPid:"), NULL, 10), 0) : 0;
}

bool proc_read_stat(pid_t pid, pid_t thread, struct proc_stat *stat)
{
    /* The places of the fields after the state. */
    enum {
        PARENT = 0,
        USER = 10,
        SYSTEM = 11,
        START = 18,
        CPU = 35,
        FIELDS
    };
    const uint64_t tick = SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    uint64_t fields[FIELDS];
    char line[1024];

    if (thread)
        file_read(line, sizeof(line), "/proc/%d/task/%d/stat", pid, thread);
    else
        file_read(line, sizeof(line), "/proc/%d/stat", pid);

    /* The name is in brackets, and may have any character. */
    const char *start = strchr(line, '(');
    char *end = strrchr(line, ')');
    if (!start || !end || strlen(end) < strlen(") R "))
        return false;
    snprintf(stat->name, sizeof(stat->name), "%.*s", (int)(end - start - 1), start + 1);
    stat->state = end[strlen(") ")];
    end += strlen(") R");
    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = strtoull(end, &end, 10);
    stat->parent = (pid_t)fields[PARENT];
    stat->cpu = (int)fields[CPU];
    stat->used = (fields[USER] + fields[SYSTEM]) * tick;
    stat->start = fields[START] * tick;
    return true;
}

static void list_numbers(const char *path, struct vec *numbers)
{
    DIR *folder = opendir(path);
    uint32_t number;

    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (text_to_u32(entry->d_name, &number))
            vec_append(numbers, ALLOC(int, (int)number));
    closedir(folder);
}

void proc_list_processes(struct vec *pids)
{
    list_numbers("/proc", pids);
}

void proc_list_threads(pid_t pid, struct vec *threads)
{
    AUTO_FREE char *path = alloc_format("/proc/%d/task", pid);

    list_numbers(path, threads);
}

static void read_numbers(const char *path, struct vec *pids)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return;
    for (int pid; fscanf(file, "%d", &pid) == 1;)
        vec_append(pids, ALLOC(int, pid));
    fclose(file);
}

void proc_list_children(pid_t pid, pid_t thread, struct vec *pids)
{
    AUTO_FREE char *path = alloc_format("/proc/%d/task/%d/children", pid, thread);

    read_numbers(path, pids);
}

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

        read_numbers(procs, pids);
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

char *proc_command(pid_t pid)
{
    struct proc_stat stat;

    return proc_read_stat(pid, pid, &stat) ? escape_text(stat.name, " ,") : NULL;
}

char *proc_cpu_model(void)
{
    char text[2048];

    file_read(text, sizeof(text), "/proc/cpuinfo");

    const char *line = strstr(text, "model name") ? strstr(text, "model name") : strstr(text, "CPU part");
    const char *model = line ? strstr(line, ": ") : NULL;
    return model ? alloc_format("%.*s", (int)strcspn(model + 2, "\n"), model + 2) : NULL;
}
