/* Processes and their threads, from /proc. */
#pragma once

#include "sys/owner.h"
#include "util/util.h"

enum {
    COMMAND_SIZE = 16
};

struct process_stat {
    pid_t parent;
    size_t threads;
    uint64_t start_time; /* in ticks since boot; with the PID it tells one process from any other */
    bool main_thread_exits;
    char command[COMMAND_SIZE];
};

/* Zeroed, it is empty. The caller frees `ids`, also after a failure. */
struct thread_ids {
    pid_t *ids;
    size_t count;
};

/* Returns -ESRCH, and leaves *stat as it was, if the process is gone. */
int threads_stat(pid_t pid, struct process_stat *stat);
/* Of a process or a thread. It is OWNER_UNSEEN if that is gone. */
owner_id threads_owner(pid_t id);
/* The present time, as `start_time` would give it. */
uint64_t threads_ticks_now(void);

/* Appends the threads of a process, or none if it is gone. */
int threads_of_process(struct thread_ids *threads, pid_t pid);
