/* Where each CPU is. It is remembered, since sysfs no longer tells once the CPU is offline. */
#pragma once

#include "sys/cpu_list.h"

/* -1 where sysfs does not tell. */
struct cpu_place {
    int core;
    int die;
    int socket;
    int node;
    uint64_t socket_bit; /* for a set of sockets; 0 past the 64th */
};

/* Zeroed, it is empty. */
struct topology {
    struct table by_cpu;
    int sockets[64]; /* by bit */
    size_t socket_count;
};

/* Reads the places of those CPUs that it does not know yet. */
void topology_learn(struct topology *topology, const char *sysfs, const struct cpu_list *cpus);
void topology_clear(struct topology *topology);
const struct cpu_place *topology_place(const struct topology *topology, int cpu);

/* Adds the first of `cpus` in each die that `chosen` has none of. */
void topology_one_per_die(const struct topology *topology, const struct cpu_list *cpus,
                          struct cpu_list *chosen);
/* The first of each socket. */
struct cpu_list topology_one_per_socket(const struct topology *topology, const struct cpu_list *cpus);
/* Whether a socket of these CPUs has a NUMA node with none of them. */
bool topology_misses_nodes(const struct topology *topology, const struct cpu_list *cpus);
