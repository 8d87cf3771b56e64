/*
 * The machine's CPUs and PMUs, from sysfs.
 *
 * A kind is the set of CPUs behind one core PMU. big.LITTLE and P/E machines have several, and most have
 * one. A set of kinds is a bit mask.
 */
#pragma once

#include "sys/pmus.h"
#include "sys/topology.h"

struct host;

int host_open(struct host **opened, const char *sysfs, struct reason *why);
void host_close(struct host *host);
/* From now on only these CPUs are counted. One of them must be online. */
void host_restrict(struct host *host, const struct cpu_list *cpus);
bool host_is_restricted(const struct host *host);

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
/* The online CPUs that host_restrict() has left. */
const struct cpu_list *host_counted(const struct host *host);
/* One to try counters on. */
int host_first_cpu(const struct host *host);
const struct cpu_place *host_place(const struct host *host, int cpu);

uint32_t host_kind_of(const struct host *host, int cpu);
uint32_t host_kinds_of(const struct host *host, const struct cpu_list *cpus);
/* Those that are counted now, and were offline at the start. */
uint32_t host_late_kinds(const struct host *host);
/* The first counted CPU of each kind. */
void host_one_of_each_kind(const struct host *host, struct cpu_list *cpus);
/* Where a perf event type has a meaning. A `model_specific` code comes from libpfm4's table for this CPU. */
uint32_t host_kinds_for(const struct host *host, uint32_t type, bool model_specific);
/* As "cpu_core, cpu_atom". The caller frees it. */
char *host_name_kinds(const struct host *host, uint32_t kinds);

const struct pmus *host_pmus(const struct host *host);
/* Looks for the PMUs of drivers that were loaded since the start. */
void host_find_new_pmus(struct host *host);
/* The PMU of that CPU's core, or NULL. */
const struct pmu *host_core_pmu(const struct host *host, int cpu);

/* The nanoseconds for which the counted CPUs have been idle, since the first call. */
bool host_idle_time(struct host *host, uint64_t *time);

const char *host_sysfs(const struct host *host);
/* A number under /proc/sys/kernel, or 0 if this kernel lacks it. */
int host_sysctl(const char *name);
/* False only if the CPU says that there is none, which x86 alone can. */
bool host_may_have_hypervisor(void);
