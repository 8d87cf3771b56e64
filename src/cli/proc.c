#include "cli/proc.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/syscall.h>

#include "util/pid_namespace.h"

pid_t proc_number_of(pid_t pid)
{
    char text[512];

    if (pid_namespace_has_proc())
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

void proc_read_numbers(const char *path, struct vec *pids)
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

    proc_read_numbers(path, pids);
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
