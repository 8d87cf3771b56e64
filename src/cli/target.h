/* What stat and hot look at: a process, a cgroup, the machine, or else the command that they run. */
#pragma once

#include "util/util.h"

enum target_form {
    OF_COMMAND,
    OF_PROCESS,
    OF_CGROUP,
    OF_MACHINE,
};

struct target {
    enum target_form form;
    pid_t pid;
    const char *word; /* of -G */

    /* From target_find() on. */
    int fd;       /* a pidfd, the cgroup's folder, or -1 */
    char *cgroup; /* its name */
    char *root;   /* of the cgroups, or NULL */
};

/* Exits with a sentence if it is gone, or if the word could be several. */
void target_find(struct target *target);
bool target_is_gone(const struct target *target);
void target_close(struct target *target);

/* The words that give it to hot, as a shell needs them. The caller frees them. */
char *target_words(const struct target *target, const struct vec *command);
