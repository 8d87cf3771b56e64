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

/* False if /proc is that of another PID namespace. */
bool proc_is_own(void);
/* Whether this is the machine's own PID namespace. */
bool proc_has_all(void);
/* The number that /proc has for a process of this namespace, or 0 if it is gone. */
pid_t proc_number_of(pid_t pid);

/* These take the numbers of /proc. A thread of 0 stands for the whole process. */
bool proc_read_stat(pid_t pid, pid_t thread, struct proc_stat *stat);
/* Each appends numbers, as ints for the caller to free. */
void proc_list_processes(struct vec *pids);
void proc_list_threads(pid_t pid, struct vec *threads);
void proc_list_children(pid_t pid, pid_t thread, struct vec *pids);
/* The processes in that folder of cgroups, and below it. */
void proc_list_cgroup(const char *folder, struct vec *pids);
/* The name of its cgroup, or NULL. With `for_limit`, a v1 controller of the CPU comes first. The caller frees
 * it. */
char *proc_cgroup(pid_t pid, bool for_limit);
/* Its command as the agent spells it, or NULL. The caller frees it. */
char *proc_command(pid_t pid);
/* What /proc/cpuinfo calls the first CPU, or NULL. The caller frees it. */
char *proc_cpu_model(void);
