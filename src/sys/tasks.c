#include "sys/tasks.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/tree.h"

/* Past this many new ids, listing /proc is quicker than trying each. */
enum {
    CATCH_UP_LIMIT = 1000
};

struct birth {
    pid_t pid; /* first, so that a birth compares as a pid does */
    pid_t parent;
};

static int compare_pids(const void *a, const void *b)
{
    return (*(const pid_t *)a > *(const pid_t *)b) - (*(const pid_t *)a < *(const pid_t *)b);
}

static int unless_gone(int error)
{
    return error == -ENOENT || error == -ESRCH ? 0 : error;
}

static int note_birth(struct pedigree *pedigree, long pid)
{
    char stat[256];
    const int error = file_read(stat, sizeof(stat), "/proc/%ld/stat", pid);
    /* The line is "PID (COMMAND) S PARENT ...", and the command may have any character. */
    const char *command_end = strrchr(stat, ')');

    if (error < 0 || !command_end || strlen(command_end) < sizeof(") S "))
        return unless_gone(error);

    struct birth *birth = alloc_array(1, sizeof(*birth));
    *birth = (struct birth){(pid_t)pid, (pid_t)strtol(command_end + strlen(") S "), NULL, 10)};
    vec_append(&pedigree->births, birth);
    return 0;
}

static int note_all_births(struct pedigree *pedigree)
{
    struct vec names = {0};
    int error = file_list_folders("/proc", &names);

    pedigree_clear(pedigree);
    vec_for_each (const char, name, &names)
        if (error == 0 && *name >= '1' && *name <= '9')
            error = note_birth(pedigree, strtol(name, NULL, 10));
    vec_free_items(&names);
    return error;
}

static int catch_up(struct pedigree *pedigree)
{
    char load[128];
    int error = file_read(load, sizeof(load), "/proc/loadavg");
    const char *last_field = strrchr(load, ' ');
    const long last = last_field ? strtol(last_field, NULL, 10) : 0;

    if (error < 0)
        return error;
    if (pedigree->last_pid == 0 || last < pedigree->last_pid || last - pedigree->last_pid > CATCH_UP_LIMIT)
        error = note_all_births(pedigree);
    else
        for (long pid = pedigree->last_pid + 1; pid <= last && error == 0; pid++)
            error = note_birth(pedigree, pid);
    pedigree->last_pid = error == 0 ? last : 0;
    return error;
}

static int add_threads(struct tasks *tasks, pid_t pid)
{
    char folder[32];
    struct vec names = {0};

    snprintf(folder, sizeof(folder), "/proc/%d/task", pid);
    const int error = file_list_folders(folder, &names);

    tasks->ids = alloc_resize(tasks->ids, tasks->count + names.count, sizeof(*tasks->ids));
    vec_for_each (const char, name, &names)
        tasks->ids[tasks->count++] = (pid_t)strtol(name, NULL, 10);
    vec_free_items(&names);
    return unless_gone(error);
}

/* A new thread passes for a birth, and so its process is listed twice. */
static void sort_uniquely(struct tasks *tasks)
{
    size_t kept = 0;

    qsort(tasks->ids, tasks->count, sizeof(*tasks->ids), compare_pids);
    for (size_t i = 0; i < tasks->count; i++)
        if (kept == 0 || tasks->ids[kept - 1] != tasks->ids[i])
            tasks->ids[kept++] = tasks->ids[i];
    tasks->count = kept;
}

int tasks_of_family(struct tasks *tasks, struct pedigree *pedigree, pid_t pid)
{
    void *family = NULL;
    int error = catch_up(pedigree);

    *tasks = (struct tasks){0};
    if (error < 0 || (error = add_threads(tasks, pid)) < 0)
        return error;

    tree_add(&family, &pid, compare_pids);
    for (bool grew = true; grew && error == 0;) {
        grew = false;
        vec_for_each (const struct birth, birth, &pedigree->births) {
            if (error < 0 || !tree_find(&family, &birth->parent, compare_pids) ||
                tree_find(&family, birth, compare_pids))
                continue;
            tree_add(&family, birth, compare_pids);
            error = add_threads(tasks, birth->pid);
            grew = true;
        }
    }
    tree_clear(&family);
    sort_uniquely(tasks);
    return error;
}

bool tasks_grew(const struct tasks *earlier, const struct tasks *later)
{
    for (size_t i = 0; i < later->count; i++)
        if (!bsearch(&later->ids[i], earlier->ids, earlier->count, sizeof(pid_t), compare_pids))
            return true;
    return false;
}

void pedigree_clear(struct pedigree *pedigree)
{
    vec_free_items(&pedigree->births);
    pedigree->last_pid = 0;
}

int tasks_command(pid_t pid, char command[COMMAND_SIZE])
{
    char line[COMMAND_SIZE + 1];
    const int error = file_read(line, sizeof(line), "/proc/%d/comm", pid);
    const size_t length = strlen(line);

    if (error < 0 || length == 0)
        return -ENOENT;
    snprintf(command, COMMAND_SIZE, "%.*s", (int)length - 1, line);
    return 0;
}
