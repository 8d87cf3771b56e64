#include "target/allocation.h"

#include "util/pid_namespace.h"

enum {
    /* Of one look. A step has five folders, and one more for each task. */
    FOLDER_LIMIT = 48,
    LEVELS = 3,
    /* Enough for some PIDs of one folder, and for the lines up to Uid. */
    PROCS_BYTES = 64,
    STATUS_BYTES = 1024,
};

/* Only this file is read of a process: its environment and its arguments can keep the reader waiting. */
static void look_at_process(struct allocation *allocation, const char *pid, bool is_of_extern)
{
    char status[STATUS_BYTES];

    if (file_read(status, sizeof(status), "/proc/%s/status", pid) < 0)
        return;

    const char *line = strstr(status, "\nUid:");
    const uid_t uid = line ? (uid_t)strtoul(line + strlen("\nUid:"), NULL, 10) : 0;
    const bool is_slurms = is_of_extern || text_after(status, "Name:\tslurmstepd");
    if (!line || (uid == 0 && is_slurms))
        return;
    allocation->certainty = uid == 0 ? USER_MAY_BE_ROOT : USER_KNOWN;
    allocation->uid = uid;
}

static void look_at_folder(struct allocation *allocation, const char *folder)
{
    char pids[PROCS_BYTES];

    if (file_read(pids, sizeof(pids), "%s/cgroup.procs", folder) < 0)
        return;
    /* The last number may be cut short. */
    for (char *pid = pids, *end; (end = strchr(pid, '\n')) && allocation->certainty != USER_KNOWN;
         pid = end + 1) {
        *end = '\0';
        look_at_process(allocation, pid, strstr(folder, "/step_extern") != NULL);
    }
}

/* Depth first, as the tasks are in the leaves. */
static void look_for_user(struct allocation *allocation, const char *job)
{
    AUTO_FREE_ITEMS struct vec left = {0};

    vec_append(&left, alloc_text(job));
    for (int i = 0; i < FOLDER_LIMIT && left.count > 0 && allocation->certainty != USER_KNOWN; i++) {
        AUTO_FREE char *folder = left.items[--left.count];
        AUTO_FREE_ITEMS struct vec children = {0};
        int level = 0;

        for (const char *at = folder + strlen(job); *at; at++)
            level += *at == '/';
        look_at_folder(allocation, folder);
        if (level < LEVELS)
            file_list_first_folders(folder, &children);
        vec_for_each (const char, child, &children)
            vec_append(&left, alloc_format("%s/%s", folder, child));
    }
}

/* An empty cpuset is its parent's, which says nothing of the job. */
static void read_cpus(struct allocation *allocation, const char *folder, const struct host *host)
{
    char text[CPU_LIST_BYTES];
    struct cpu_list given = {0};
    struct cpu_list done = {0};

    if (file_read(text, sizeof(text), "%s/cpuset.cpus", folder) < 0 || cpu_list_parse(&given, text) < 0 ||
        given.end == 0)
        return;
    free(allocation->cpus);
    allocation->cpus = NULL;
    allocation->cpu_count = 0;
    cpu_list_for_each (first, &given) {
        const int socket = host_place(host, first)->socket;

        allocation->cpu_count++;
        if (cpu_list_has(&done, first))
            continue;

        struct cpu_list of_socket = {0};
        cpu_list_for_each (cpu, &given) {
            if (host_place(host, cpu)->socket == socket) {
                cpu_list_add(&of_socket, cpu);
                cpu_list_add(&done, cpu);
            }
        }

        AUTO_FREE char *list = cpu_list_text(&of_socket);
        alloc_append(&allocation->cpus, "%s%d:%s", allocation->cpus ? " " : "", socket, list);
    }
}

void allocation_read(struct allocation *allocation, const char *folder, const struct host *host)
{
    if (allocation->certainty != USER_KNOWN && pid_namespace_has_proc())
        look_for_user(allocation, folder);
    read_cpus(allocation, folder, host);
}
