/*
 * The descendants of each attached process. /proc gives those that exist, and the kernel's records of forks
 * those that follow, so one stays known when its parent exits.
 */
#pragma once

#include "backend/task_records.h"

struct process_tree {
    struct task_records records;
    uint64_t gaps_at_scan;
    struct vec processes;
    void *by_pid;
    struct vec exiting;
    bool has_changes; /* a process's `setuid_execs` has grown */
};

struct process {
    struct process_tree *tree;
    pid_t pid;
    uint64_t start_time;
    char command[COMMAND_SIZE];
    struct vec members; /* itself and its descendants */
    size_t threads;     /* of them all, at the last scan */
    uint64_t changes;
    /* The kernel takes all counters from a process that gains privileges at an exec. */
    uint64_t setuid_execs;
    pid_t setuid_pid;
};

struct process *process_new(struct process_tree *tree, pid_t pid, const struct process_stat *stat);
void process_free(struct process *process);
/* For one that has exited. */
void process_forget_members(struct process *process);
/* A number that grows whenever one of its threads or descendants starts or exits. */
uint64_t process_changes(struct process *process);
/* The list is whole as long as process_changes() returns *changes. */
int process_list_threads(struct process *process, struct thread_ids *threads, uint64_t *changes,
                         struct reason *why);

/* The caller frees it. */
char *process_explain_setuid(const struct process *process);

/* Follows the kernel's records. */
void process_tree_drain(struct process_tree *tree);
/* Finds the descendants that have no record, and counts the threads. */
int process_tree_scan(struct process_tree *tree, struct reason *why);
/* After all processes are freed and the rings are closed. */
void process_tree_clear(struct process_tree *tree);
