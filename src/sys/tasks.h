/* Processes and their threads, from /proc. */
#pragma once

#include <sys/types.h>

#include "util/vec.h"

enum {
    COMMAND_SIZE = 16
};

/* Who is whose child. Zeroed at first; each use adds only the processes that are new, so keep it briefly. */
struct pedigree {
    struct vec births;
    long last_pid;
};

struct tasks {
    pid_t *ids; /* ascending */
    size_t count;
};

/* The threads of a process and of its descendants. The caller frees tasks->ids, also after a failure. */
int tasks_of_family(struct tasks *tasks, struct pedigree *pedigree, pid_t pid);
/* Whether `later` has a task that `earlier` has not. */
bool tasks_grew(const struct tasks *earlier, const struct tasks *later);
void pedigree_clear(struct pedigree *pedigree);

/* Returns -ENOENT if the process is gone. */
int tasks_command(pid_t pid, char command[COMMAND_SIZE]);
