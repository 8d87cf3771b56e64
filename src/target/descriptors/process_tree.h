/*
 * The descendants of each attached process. /proc gives those that exist, and the kernel's records of forks
 * those that follow, so one stays known when its parent exits.
 */
#pragma once

#include <sys/queue.h>

#include "target/descriptors/task_records.h"

struct process_tree {
    struct task_records records;
    uint64_t gaps_at_scan;
    struct scan *scan; /* that is under way, or NULL */
    void *processes;
    void *by_pid;
    TAILQ_HEAD(, node) exiting;
    uint64_t drains;
    bool has_changes; /* a process's `setuid_execs` has grown, or a scan has ended late */
};

struct process {
    struct process_tree *tree;
    pid_t pid;
    char command[COMMAND_SIZE]; /* of its last record, or empty */
    void *members;              /* itself and its descendants */
    size_t threads;             /* of them all, at the last scan */
    uint64_t changes;
    /* The kernel takes all counters from a process that gains privileges at an exec. */
    uint64_t setuid_execs;
    pid_t setuid_pid;
    owner_id owner; /* of all threads on which counters were opened */
};

void process_tree_init(struct process_tree *tree, struct backend_env *env);

struct process *process_new(struct process_tree *tree, pid_t pid, uint64_t start_time);
void process_free(struct process *process);
/* For one that has exited. */
void process_forget_members(struct process *process);
/* A number that grows whenever one of its threads or descendants starts or exits. */
uint64_t process_changes(struct process *process);
/* The list is whole as long as process_changes() returns *changes. It may need a scan first. */
int process_list_members(struct process *process, struct thread_ids *pids, uint64_t *changes,
                         struct reason *why);

/* The caller frees it. */
char *process_explain_setuid(const struct process *process);

/* Follows the kernel's records. */
void process_tree_drain(struct process_tree *tree);
/* Finds the descendants with no record, and counts the threads. After -EINPROGRESS a call goes on. */
int process_tree_scan(struct process_tree *tree, struct reason *why);
/* After all processes are freed and the rings are closed. */
void process_tree_clear(struct process_tree *tree);
