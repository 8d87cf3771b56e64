/* A set of CPU numbers, which the kernel writes as "0-3,8". */
#pragma once

#include "util/util.h"

enum {
    /* The largest NR_CPUS that the kernel can be built with. */
    CPU_LIMIT = 8192,
    CPU_LIST_BYTES = 32768,
};

struct cpu_list {
    uint64_t bits[CPU_LIMIT / 64];
    int end; /* one past the highest CPU */
};

#define cpu_list_for_each(cpu, list)                                                                         \
    for (int cpu = cpu_list_next(list, 0); (cpu) >= 0; (cpu) = cpu_list_next(list, (cpu) + 1))

/* Returns -EINVAL, and leaves the list as it was, unless the whole text parses. */
int cpu_list_parse(struct cpu_list *list, const char *text);
void cpu_list_add(struct cpu_list *list, int cpu);
/* Adds every CPU that there can be. */
void cpu_list_fill(struct cpu_list *list);
bool cpu_list_has(const struct cpu_list *list, int cpu);
struct cpu_list cpu_list_common(const struct cpu_list *a, const struct cpu_list *b);
/* As the kernel writes it. The caller frees it. */
char *cpu_list_text(const struct cpu_list *list);
/* The lowest CPU at or above `from`, or -1. */
int cpu_list_next(const struct cpu_list *list, int from);
