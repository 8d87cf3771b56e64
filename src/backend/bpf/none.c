/* In place of programs.c, in a build without BPF. Nothing is ever loaded, so nothing else is called. */
#include "backend/bpf/programs.h"

struct snapshot_program *snapshot_program_load(UNUSED int fd_limit)
{
    return NULL;
}

void snapshot_program_unload(UNUSED struct snapshot_program *program)
{
    abort();
}

int snapshot_program_lend(UNUSED const struct snapshot_program *program, UNUSED int fd, UNUSED bool lends)
{
    abort();
}

void snapshot_program_set_follower(UNUSED const struct snapshot_program *program, UNUSED int fd)
{
    abort();
}

int snapshot_program_run(UNUSED const struct snapshot_program *program, UNUSED int cpu)
{
    abort();
}
