/* From an address in a running process, or in the kernel, to its function. */
#pragma once

#include "util/util.h"

/* Both names last until symbols_clear(). */
struct place {
    const char *object; /* the program or library */
    const char *function;
};

/* Zeroed, it is empty. */
struct symbols {
    void *objects;
    void *processes;
    uint64_t round;
    struct object *kernel;
    bool kernel_is_hidden;
};

/* `command` is the record's. A process that has another by now is taken for one that has gone. */
struct place symbols_find(struct symbols *symbols, pid_t pid, const char *command, uint64_t address);
/* Has each process's mappings read again at its next address. One that has gone keeps the old ones. */
void symbols_expire(struct symbols *symbols);
void symbols_clear(struct symbols *symbols);
