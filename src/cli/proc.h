/* This machine's processes and threads, from /proc. */
#pragma once

#include "util/util.h"

enum {
    PROC_NAME_SIZE = 16
};

struct proc_stat {
    char name[PROC_NAME_SIZE];
    char state;
    pid_t parent;
    int cpu;        /* on which it last ran, or waits */
    uint64_t used;  /* nanoseconds on the CPUs, in steps of a tick */
    uint64_t start; /* nanoseconds since boot, the same */
};

/* The number that /proc has for a process of this namespace, or 0 if it is gone. */
pid_t proc_number_of(pid_t pid);

/* These take the numbers of /proc. A thread of 0 stands for the whole process. */
bool proc_read_stat(pid_t pid, pid_t thread, struct proc_stat *stat);
/* Each appends numbers, as ints for the caller to free. */
void proc_list_processes(struct vec *pids);
void proc_list_threads(pid_t pid, struct vec *threads);
void proc_list_children(pid_t pid, pid_t thread, struct vec *pids);
void proc_read_numbers(const char *path, struct vec *pids);
/* Its command as the agent spells it, or NULL. The caller frees it. */
char *proc_command(pid_t pid);
/* What /proc/cpuinfo calls the first CPU, or NULL. The caller frees it. */
char *proc_cpu_model(void);
