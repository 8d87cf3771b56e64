/*
 * The machine's CPUs, from sysfs.
 *
 * A kind is the set of CPUs behind one core PMU. big.LITTLE and P/E machines have several, and most have
 * one. A set of kinds is a bit mask.
 */
#pragma once

#include "sys/cpu_list.h"

struct host;

/* -1 where sysfs does not tell. */
struct cpu_place {
    int core;
    int socket;
    int node;
};

int host_open(struct host **opened, const char *sysfs, struct reason *why);
void host_close(struct host *host);

/* Reads again which CPUs are online, and returns whether that changed. */
bool host_refresh(struct host *host);
/*
 * While the caller listens to the kernel's announcements of CPUs, host_refresh() reads only once after each
 * call of this.
 */
void host_expect_change(struct host *host, bool is_announced);
/* For a CPU that went and came back unseen: its uncore PMUs have moved to another. */
void host_refresh_pmus(struct host *host);
const struct cpu_list *host_online(const struct host *host);
int host_first_cpu(const struct host *host);
struct cpu_place host_place(const struct host *host, int cpu);

uint32_t host_kind_of(const struct host *host, int cpu);
uint32_t host_online_kinds(const struct host *host);
/* The first online CPU of each kind. */
void host_one_of_each_kind(const struct host *host, struct cpu_list *cpus);
/* Where a perf event type has a meaning. A `model_specific` code comes from libpfm4's table for this CPU. */
uint32_t host_kinds_for(const struct host *host, uint32_t type, bool model_specific);
/* As "cpu_core, cpu_atom". The caller frees it. */
char *host_name_kinds(const struct host *host, uint32_t kinds);

/* Whether sysfs has an uncore PMU of that perf event type. Call it before host_reads_uncore(). */
bool host_find_uncore(struct host *host, uint32_t type);
/* An uncore PMU serves many CPUs, and the kernel names one of them to read it. */
bool host_reads_uncore(const struct host *host, uint32_t type, int cpu);

const char *host_sysfs(const struct host *host);
/* A number under /proc/sys/kernel, or 0 if this kernel lacks it. */
int host_sysctl(const char *name);
