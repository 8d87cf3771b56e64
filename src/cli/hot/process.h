/* The code that one process has mapped: from /proc at first, and then from the kernel's records. */
#pragma once

#include "cli/hot/jit.h"
#include "cli/hot/objects.h"
#include "cli/proc.h"

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    struct object *object; /* or NULL for memory that has no file */
    bool was_tried;        /* its file has been looked for */
};

struct process {
    int pid;      /* first, for tree_by_number() */
    bool is_gone; /* at the last look */
    pid_t parent; /* or 0 */
    char command[PROC_NAME_SIZE];
    struct objects *objects;
    struct jits *jits;
    struct mapping *mappings; /* by start, and none overlaps another */
    size_t mapping_count;
    uint64_t read_in; /* the caller's epoch in which it was known whole, or 0 */
    struct jit *jit;  /* once it has been needed */
};

/* Takes its command and mappings from /proc, by one of its threads. One that has gone stays as it was. */
void process_read(struct process *process, pid_t thread);
/* It replaces what it overlaps. */
void process_map(struct process *process, struct mapping mapping, uint64_t device, uint64_t inode,
                 const char *path);
void process_copy_mappings(struct process *process, const struct process *from);
/* At an exec, and at its end. */
void process_unmap_all(struct process *process);

/* NULL if no code is there. Its object has been read, if it could be. */
const struct mapping *process_find_mapping(struct process *process, uint64_t address);
/* The mapping is that of the address, or NULL. */
const struct place *process_find_place(struct process *process, const struct mapping *mapping,
                                       uint64_t address);

static inline uint64_t mapping_offset_of(const struct mapping *mapping, uint64_t address)
{
    return address - mapping->start + mapping->offset;
}
