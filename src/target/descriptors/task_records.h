/* The kernel's records of every fork, exec and exit on the machine, from a ring buffer on each CPU. */
#pragma once

#include "backend/backend.h"
#include "sys/threads.h"

struct task_record {
    uint64_t time;
    uint32_t type; /* PERF_RECORD_FORK, _COMM or _EXIT */
    pid_t pid;
    bool is_main_thread;
    pid_t parent; /* of a fork */
    bool is_exec; /* or else only a new name */
    char command[COMMAND_SIZE];
};

struct task_records {
    struct sets sets;
    struct vec taken;
    uint64_t gaps; /* times that records may have been missed */
};

void task_records_init(struct task_records *records, struct backend_env *env);
/* Whether every online CPU has its ring. */
bool task_records_are_open(const struct task_records *records);
/* Fills `taken` in the order of time. The caller frees and clears the items. */
void task_records_take(struct task_records *records);
