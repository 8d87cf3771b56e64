/* The programs, libraries and kernel that have the code, and their functions. */
#pragma once

#include "cli/hot/elf_file.h"
#include "cli/hot/places.h"

struct object {
    char *key; /* its device, inode and path, as a container's file may have the path of another */
    char *path;
    uint64_t inode;
    bool was_read;
    struct vec functions;      /* by start */
    struct elf_tables *tables; /* or NULL */
};

/* Zeroed but for `unwinds`, it is empty. */
struct objects {
    bool unwinds;
    void *by_key;
    struct object *kernel; /* from objects_read_kernel() on */
    struct places places;
};

struct object *objects_get(struct objects *objects, uint64_t device, uint64_t inode, const char *path);
/* From a descriptor of its file, which stays open. */
void objects_read(const struct objects *objects, struct object *object, int fd);
/* Returns false if the kernel hides its addresses. */
bool objects_read_kernel(struct objects *objects);
/* By the offset in its file, or for the kernel by the address. */
const struct place *objects_find(struct objects *objects, const struct object *object, uint64_t offset);
void objects_clear(struct objects *objects);
