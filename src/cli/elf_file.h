/* The functions of an ELF file. elf_libdw.c reads them, and elf_none.c is for a build without libdw. */
#pragma once

#include "util/util.h"

struct symbol {
    uint64_t start; /* in an ELF file, the offset of its code in the file */
    uint64_t size;
    char name[];
};

static inline void symbol_add(struct vec *symbols, uint64_t start, uint64_t size, const char *name)
{
    struct symbol *symbol = alloc_array(1, sizeof(*symbol) + strlen(name) + 1);

    *symbol = (struct symbol){start, size};
    memcpy(symbol->name, name, strlen(name) + 1);
    vec_append(symbols, symbol);
}

bool elf_is_supported(void);
/* Appends them, with those of a separate debug file if this machine has it. It closes the descriptor. */
void elf_read_functions(int fd, const char *path, struct vec *symbols);
