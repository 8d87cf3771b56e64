/* The command that stat or hot runs, and the signals that end a measurement. */
#pragma once

#include <sys/resource.h>

#include "util/util.h"

/* Zeroed, there is none, and only a signal ends a wait. */
struct child {
    pid_t pid;
    bool is_traced;
    bool is_interrupted; /* this program was told to stop */
    int status;          /* as wait() gives it, once it has ended */
    struct rusage usage;
};

/* From now on only child_wait() takes them: a handler would break off a request that libpcp is waiting for.
 */
void child_block_signals(void);

/* Starts it, and has it stop before its first instruction. Returns false if it has ended instead. */
bool child_start(struct child *child, const struct vec *words);
/* The two halves of that: in the new process, and in its parent. */
void child_become(const struct vec *words) __attribute__((noreturn));
bool child_adopt(struct child *child, pid_t pid);

void child_release(const struct child *child);
/* Returns whether it has ended by the deadline. A signal that is sent to this program goes to the command. */
bool child_wait(struct child *child, uint64_t deadline);
/* Once it has ended: a failure from now on, as when the agent has gone, exits with its status. */
void child_keep_status(const struct child *child);
/* Once it has ended. Until then /proc has its last times. */
void child_reap(struct child *child);
void child_kill(struct child *child);

/* Returns its exit status, or ends this program with the signal that ended it. */
int child_exit_status(const struct child *child);
