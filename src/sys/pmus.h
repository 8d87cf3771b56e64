/* The kernel's PMUs, from bus/event_source/devices in sysfs. */
#pragma once

#include <linux/perf_event.h>

#include "sys/cpu_list.h"

enum pmu_class {
    PMU_CORE,
    PMU_UNCORE,  /* it serves many CPUs, and its cpumask names those that read it */
    PMU_PER_CPU, /* every CPU has it beside the core's, as msr */
};

/* It lives as long as its struct pmus. */
struct pmu {
    char *name;
    char *family; /* uncore_imc for uncore_imc_0, and cpu for cpu_atom; or else the name */
    char *folder;
    struct vec *formats; /* those that have been read */
    uint32_t type;
    enum pmu_class class;
    uint32_t slots_per_cycle; /* Arm's, or 0 */
    bool has_cpus;            /* or else it is on every CPU */
    bool is_of_cores;         /* it counts each core by itself, and so only the counted ones */
    bool
        is_of_sockets; /* AMD's power: older kernels name a CPU of each die, and all read the same register */
    bool must_renew;   /* in older kernels its counters stop or wrap unseen within days */
    bool has_slots;    /* Intel's, since Ice Lake */
    unsigned __int128 common_events;           /* Arm's */
    uint64_t generic_codes[PERF_COUNT_HW_MAX]; /* what the kernel programs for a generic event, or 0 */
    struct cpu_list cpus;                      /* those behind a core PMU, or those that read an uncore one */

    /* For sys/host.c to keep up to date. */
    struct cpu_list readers;         /* the CPUs that the agent opens its counters on */
    struct cpu_list package_readers; /* one of each package, for an event that all of them would repeat */
    bool spans_nodes;                /* a box serves more than one NUMA node */
    bool packages_span_nodes;
};

/* Zeroed, it is empty. */
struct pmus {
    struct vec all;
    void *by_name;
};

/* Adds the PMUs that are new, in the order of their names. Returns whether there were any. */
bool pmus_scan(struct pmus *pmus, const char *sysfs);
void pmus_clear(struct pmus *pmus);
/* The first with that perf event type, or NULL. */
const struct pmu *pmus_by_type(const struct pmus *pmus, uint32_t type);

/* The text of a file in its `format` folder, or NULL. */
const char *pmu_format(const struct pmu *pmu, const char *term);
void pmu_read_cpus(struct pmu *pmu);
/* Appends a copy of the name of each file in its `events` folder, sorted. */
void pmu_list_events(const struct pmu *pmu, struct vec *files);
/* Whether it says that it lacks the event. Only Arm's do, which accept any code all the same. */
bool pmu_lacks_event(const struct pmu *pmu, uint64_t config);
