/* The BPF programs, as the agent sees them. Errors are negative errnos. */
#pragma once

#include "target/bpf/shared.h"
#include "util/util.h"

enum {
    /* No more are open while they are loaded. */
    PROGRAMS_DESCRIPTORS = 44
};

struct programs {
    struct shared *shared;
    struct task_info *tasks[ROW_KINDS]; /* of processes and threads, by row */
    struct cpu_state *cpus;             /* all that are possible */
    uint32_t cpu_count;
    int command_fd;
    bool needs_clocks; /* the kernel gives them no enabled and running times */
    int records_fd;    /* readable when the records should be taken */
};

/* They run from now on. Returns -EOPNOTSUPP if this kernel, user or build can never load them. */
int programs_load(struct programs **loaded, struct reason *why);
void programs_unload(struct programs *programs);

/* Returns -ENXIO if the CPU is offline. */
int programs_command(const struct programs *programs, enum command command, int cpu);
/* Puts a counter in a place of a block, or empties it for -1. The kernel lets go of it a little later. */
int programs_set_counter(const struct programs *programs, int cpu, uint32_t block, size_t place, int fd);
/* Makes the rows of a block, which last until the unload. It waits for an RCU grace period. */
int programs_add_rows(struct programs *programs, enum row_kind kind, uint32_t block,
                      struct block_counts **rows);

/* NO_ROW if all are taken. */
uint32_t programs_take_target_row(const struct programs *programs, enum row_stock stock);
/* Once no process has had a row for a while. */
void programs_free_process_rows(const struct programs *programs);
/* Its counts must be 0, and no interval may have it. */
void programs_free_row(const struct programs *programs, enum row_stock stock, uint32_t row);
/* For a cgroup's id or LINEAGE_KEY(). Returns -EEXIST if the key has a row. */
int programs_add_key(const struct programs *programs, uint64_t key, uint32_t row);
/* NO_ROW if it has none. */
uint32_t programs_find_key(const struct programs *programs, uint64_t key);
/* Returns whether it had a row. */
bool programs_remove_key(const struct programs *programs, uint64_t key);

/* It holds at each programs_list_processes() until it is set to NULL. */
int programs_set_membership(const struct programs *programs, uint32_t pid,
                            const struct membership *membership);
/* The same. */
int programs_set_watch_change(const struct programs *programs, uint32_t pid,
                              const struct watch_change *change);
/* Appends a struct listed_process for each process, in the order of the PIDs. */
int programs_list_processes(const struct programs *programs, struct vec *listed);
/* Appends a copy of each struct record. */
void programs_take_records(struct programs *programs, struct vec *records);

static inline const char *record_name(const struct record *record)
{
    return (const char *)(record + 1);
}
