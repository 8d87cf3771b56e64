/*
 * The functions of an ELF file, and its tables for unwinding. elf_libdw.c reads them, and elf_none.c is for a
 * build without libdw. A process maps a file by offsets, so those stand for addresses here.
 */
#pragma once

#include "cli/hot/frame.h"

struct symbol {
    uint64_t start;
    uint64_t size;
    const struct place *place; /* once it has been needed */
    char name[];
};

static inline struct symbol *symbol_new(uint64_t start, uint64_t size, const char *name)
{
    struct symbol *symbol = alloc_array(1, sizeof(*symbol) + strlen(name) + 1);

    *symbol = (struct symbol){start, size, NULL};
    memcpy(symbol->name, name, strlen(name) + 1);
    return symbol;
}

struct elf_tables;

bool elf_is_supported(void);
/* Appends them, with those of a separate debug file if this machine has it. */
void elf_read_functions(int fd, const char *path, struct vec *symbols);

/* NULL if it has none. They are read whole, so the file may change or go. */
struct elf_tables *elf_read_tables(int fd);
/* By the rules for the code at that offset. Unless it is done, the frame stays as it was. */
enum step elf_step(struct elf_tables *tables, uint64_t offset, struct frame *frame);
/* Whether the code there has set the frame pointer, as far as the tables tell. */
bool elf_has_frame_pointer(struct elf_tables *tables, uint64_t offset);
void elf_free_tables(struct elf_tables *tables);
