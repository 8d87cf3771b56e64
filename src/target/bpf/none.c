/* In place of programs.c, in a build without BPF. Nothing is ever loaded, so nothing else is called. */
#include "target/bpf/programs.h"

int programs_load(UNUSED struct programs **loaded, struct reason *why)
{
    return reason_set(why, -EOPNOTSUPP,
                      "the agent was built without BPF, which needs clang, bpftool and libbpf");
}

void programs_unload(UNUSED struct programs *programs)
{
    abort();
}

int programs_command(UNUSED const struct programs *programs, UNUSED enum command command, UNUSED int cpu)
{
    abort();
}

int programs_set_counter(UNUSED const struct programs *programs, UNUSED int cpu, UNUSED uint32_t block,
                         UNUSED size_t place, UNUSED int fd)
{
    abort();
}

int programs_add_rows(UNUSED struct programs *programs, UNUSED enum row_kind kind, UNUSED uint32_t block,
                      UNUSED struct block_counts **rows)
{
    abort();
}

uint32_t programs_take_target_row(UNUSED const struct programs *programs, UNUSED enum row_stock stock)
{
    abort();
}

void programs_free_process_rows(UNUSED const struct programs *programs)
{
    abort();
}

void programs_free_row(UNUSED const struct programs *programs, UNUSED enum row_stock stock,
                       UNUSED uint32_t row)
{
    abort();
}

int programs_add_key(UNUSED const struct programs *programs, UNUSED uint64_t key, UNUSED uint32_t row)
{
    abort();
}

uint32_t programs_find_key(UNUSED const struct programs *programs, UNUSED uint64_t key)
{
    abort();
}

bool programs_remove_key(UNUSED const struct programs *programs, UNUSED uint64_t key)
{
    abort();
}

int programs_set_membership(UNUSED const struct programs *programs, UNUSED uint32_t pid,
                            UNUSED const struct membership *membership)
{
    abort();
}

int programs_set_watch_change(UNUSED const struct programs *programs, UNUSED uint32_t pid,
                              UNUSED const struct watch_change *change)
{
    abort();
}

int programs_list_processes(UNUSED const struct programs *programs, UNUSED struct vec *listed)
{
    abort();
}

void programs_take_records(UNUSED struct programs *programs, UNUSED struct vec *records)
{
    abort();
}
