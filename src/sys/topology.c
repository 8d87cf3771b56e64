#include "sys/topology.h"

static int read_node(const char *cpu_folder)
{
    AUTO_FREE_ITEMS struct vec names = {0};
    uint32_t node;

    file_list_folders(cpu_folder, &names);
    vec_for_each (const char, name, &names)
        if (text_after(name, "node") && text_to_u32(name + strlen("node"), &node) && node < CPU_LIMIT)
            return (int)node;
    return -1;
}

static uint64_t bit_of(struct topology *topology, int socket)
{
    size_t bit = 0;

    while (bit < topology->socket_count && topology->sockets[bit] != socket)
        bit++;
    if (bit == COUNT_OF(topology->sockets))
        return 0;
    topology->sockets[bit] = socket;
    topology->socket_count = MAX(topology->socket_count, bit + 1);
    return UINT64_C(1) << bit;
}

void topology_learn(struct topology *topology, const char *sysfs, const struct cpu_list *cpus)
{
    cpu_list_for_each (cpu, cpus) {
        if (topology_place(topology, cpu)->socket >= 0)
            continue;

        AUTO_FREE char *folder = alloc_format("%s/devices/system/cpu/cpu%d", sysfs, cpu);
        const int socket = (int)file_number(-1, folder, "topology/physical_package_id");

        free(table_get(&topology->by_cpu, (size_t)cpu));
        table_put(&topology->by_cpu, (size_t)cpu,
                  ALLOC(struct cpu_place, .core = (int)file_number(-1, folder, "topology/core_id"),
                        .die = (int)file_number(-1, folder, "topology/die_id"), .socket = socket,
                        .node = read_node(folder), .socket_bit = bit_of(topology, socket)));
    }
}

void topology_clear(struct topology *topology)
{
    table_free_items(&topology->by_cpu);
}

const struct cpu_place *topology_place(const struct topology *topology, int cpu)
{
    static const struct cpu_place unknown = {-1, -1, -1, -1, 0};
    const struct cpu_place *place = table_get(&topology->by_cpu, (size_t)cpu);

    return place ? place : &unknown;
}

void topology_one_per_die(const struct topology *topology, const struct cpu_list *cpus,
                          struct cpu_list *chosen)
{
    AUTO_CLEAR struct vec dies = {0};

    cpu_list_for_each (cpu, chosen)
        vec_append(&dies, topology_place(topology, cpu));
    cpu_list_for_each (cpu, cpus) {
        const struct cpu_place *place = topology_place(topology, cpu);
        bool is_new = true;

        vec_for_each (const struct cpu_place, other, &dies)
            is_new = is_new && (other->socket != place->socket || other->die != place->die);
        if (is_new) {
            vec_append(&dies, place);
            cpu_list_add(chosen, cpu);
        }
    }
}

struct cpu_list topology_one_per_socket(const struct topology *topology, const struct cpu_list *cpus)
{
    struct cpu_list chosen = {0};
    uint64_t sockets = 0;

    cpu_list_for_each (cpu, cpus) {
        const uint64_t socket = topology_place(topology, cpu)->socket_bit;

        if (!(sockets & socket))
            cpu_list_add(&chosen, cpu);
        sockets |= socket;
    }
    return chosen;
}

bool topology_misses_nodes(const struct topology *topology, const struct cpu_list *cpus)
{
    struct cpu_list nodes = {0};
    uint64_t sockets = 0;

    cpu_list_for_each (cpu, cpus) {
        const struct cpu_place *place = topology_place(topology, cpu);

        sockets |= place->socket_bit;
        if (place->node >= 0)
            cpu_list_add(&nodes, place->node);
    }
    table_for_each (const struct cpu_place, place, &topology->by_cpu)
        if ((sockets & place->socket_bit) && place->node >= 0 && !cpu_list_has(&nodes, place->node))
            return true;
    return false;
}
