/* Without libdw, hot only says so, and nothing else is called. */
#include "cli/hot/elf_file.h"

bool elf_is_supported(void)
{
    return false;
}

void elf_read_functions(UNUSED int fd, UNUSED const char *path, UNUSED struct vec *symbols)
{
    abort();
}

struct elf_tables *elf_read_tables(UNUSED int fd)
{
    abort();
}

enum step elf_step(UNUSED struct elf_tables *tables, UNUSED uint64_t offset, UNUSED struct frame *frame)
{
    abort();
}

bool elf_has_frame_pointer(UNUSED struct elf_tables *tables, UNUSED uint64_t offset)
{
    abort();
}

void elf_free_tables(UNUSED struct elf_tables *tables)
{
    abort();
}
