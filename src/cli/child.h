/* The command that stat runs. */
#pragma once

#include <sys/resource.h>

#include "util/util.h"

struct child {
    pid_t pid;
    bool is_traced;
    int status; /* as wait() gives it, once it has ended */
    struct rusage usage;
    double elapsed; /* seconds */
};

/* Starts it, and has it stop before its first instruction. Returns false if it has ended instead. */
bool child_start(struct child *child, const struct vec *words);
/* Lets it run to its end. A signal that is sent to this program meanwhile goes to the command. */
void child_run(struct child *child);
void child_kill(struct child *child);
/* Returns its exit status, or ends this program with the signal that ended it. */
int child_exit_status(const struct child *child);
