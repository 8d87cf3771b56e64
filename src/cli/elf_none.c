#include "cli/elf_file.h"

bool elf_is_supported(void)
{
    return false;
}

void elf_read_functions(int fd, UNUSED const char *path, UNUSED struct vec *symbols)
{
    close(fd);
}
