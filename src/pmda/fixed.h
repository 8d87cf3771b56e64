/* The metrics that the pmns file spells out. status.c has their values, and store.c takes stores. */
#pragma once

#include "pmda/agent.h"

/* The constant, name, cluster, item, type, instance domain, semantics, units, and who may fetch it. */
#define FIXED_METRICS(X)                                                                                     \
    X(CONTROL_ENABLE, "control.enable", 1, 0, STRING, NONE, INSTANT, NO_UNITS, READER)                       \
    X(CONTROL_RESET, "control.reset", 1, 1, STRING, NONE, INSTANT, NO_UNITS, READER)                         \
    X(CONTROL_DISABLE, "control.disable", 1, 2, STRING, NONE, INSTANT, NO_UNITS, READER)                     \
    X(CONTROL_STATUS, "control.status", 1, 3, STRING, NONE, INSTANT, NO_UNITS, READER)                       \
    X(CONTROL_AUTO_ENABLE, "control.auto_enable", 1, 4, U32, NONE, INSTANT, SECONDS, READER)                 \
    X(CONTROL_MULTIPLEX, "control.multiplex", 1, 5, U32, NONE, INSTANT, NO_UNITS, READER)                    \
    X(CONTROL_ERROR, "control.error", 1, 6, STRING, NONE, INSTANT, NO_UNITS, USER)                           \
    X(CONTROL_PAUSE, "control.pause", 1, 7, U32, NONE, INSTANT, NO_UNITS, READER)                            \
    X(CONTROL_ATTACH, "control.attach", 1, 8, STRING, NONE, INSTANT, NO_UNITS, READER)                       \
    X(CONTROL_DETACH, "control.detach", 1, 9, STRING, NONE, INSTANT, NO_UNITS, READER)                       \
    X(CONTROL_OVERFLOW, "control.overflow", 1, 10, STRING, NONE, INSTANT, NO_UNITS, READER)                  \
    X(CONTROL_HOLD, "control.hold", 1, 12, STRING, NONE, INSTANT, NO_UNITS, READER)                          \
    X(CONTROL_RELEASE, "control.release", 1, 13, STRING, NONE, INSTANT, NO_UNITS, READER)                    \
    X(CONTROL_RELOAD, "control.reload", 1, 14, STRING, NONE, INSTANT, NO_UNITS, READER)                      \
    X(CONTROL_IMPORT, "control.import", 1, 16, STRING, NONE, INSTANT, NO_UNITS, READER)                      \
    X(CLIENT_ENABLE, "client.enable", 6, 0, STRING, NONE, INSTANT, NO_UNITS, USER)                           \
    X(CLIENT_ATTACH, "client.attach", 6, 1, STRING, NONE, INSTANT, NO_UNITS, USER)                           \
    X(CLIENT_OVERFLOW, "client.overflow", 6, 2, STRING, NONE, INSTANT, NO_UNITS, READER)                     \
    X(CLIENT_SAMPLER, "client.sampler", 6, 3, STRING, NONE, INSTANT, NO_UNITS, USER)                         \
    X(CLIENT_BORROW, "client.borrow", 6, 4, STRING, NONE, INSTANT, NO_UNITS, USER)                           \
    X(CONTROL_PROBLEMS, "control.problems", 1, 11, STRING, PROBLEM, DISCRETE, NO_UNITS, READER)              \
    X(CONTROL_HOLD_AGE, "control.hold_age", 1, 15, U32, NONE, INSTANT, SECONDS, READER)                      \
    X(CONTROL_UPTIME, "control.uptime", 1, 17, U64, NONE, COUNTER, NANOSECONDS, READER)                      \
    X(SAMPLER_STATE, "client.sampler_state", 6, 5, STRING, NONE, INSTANT, NO_UNITS, USER)                    \
    X(SAMPLER_CODE, "client.sampler_code", 6, 6, U32, NONE, INSTANT, NO_UNITS, USER)                         \
    X(CLIENT_RIGHTS, "client.rights", 6, 7, U32, NONE, INSTANT, NO_UNITS, ANYONE)                            \
    X(AVAILABLE_COUNTERS, "available.num_counters", 2, 0, U32, NONE, DISCRETE, COUNT, ANYONE)                \
    X(AVAILABLE_VERSION, "available.version", 2, 1, STRING, NONE, DISCRETE, NO_UNITS, ANYONE)                \
    X(AVAILABLE_COMPONENTS, "available.components", 2, 2, STRING, COMPONENT, DISCRETE, NO_UNITS, ANYONE)     \
    X(AVAILABLE_GROUPS, "available.groups", 2, 3, STRING, DEFINITION, DISCRETE, NO_UNITS, ANYONE)            \
    X(AVAILABLE_ATTRIBUTION, "available.attribution", 2, 4, STRING, NONE, DISCRETE, NO_UNITS, ANYONE)        \
    X(AVAILABLE_GROUP_SIZE, "available.group_size", 2, 5, U32, DEFINITION, DISCRETE, COUNT, ANYONE)          \
    X(AVAILABLE_GROUP_COUNTERS, "available.group_counters", 2, 6, U32, DEFINITION, DISCRETE, COUNT, ANYONE)  \
    X(AVAILABLE_MARKS, "available.marks", 2, 7, STRING, NONE, DISCRETE, NO_UNITS, ANYONE)                    \
    X(MACHINE_MODEL, "machine.model", 7, 0, STRING, NONE, DISCRETE, NO_UNITS, ANYONE)                        \
    X(MACHINE_SMT_ON, "machine.smt_on", 7, 1, U64, NONE, DISCRETE, NO_UNITS, ANYONE)                         \
    X(MACHINE_CORE_WIDE, "machine.core_wide", 7, 2, U64, NONE, DISCRETE, NO_UNITS, ANYONE)                   \
    X(MACHINE_PACKAGES, "machine.num_packages", 7, 3, U64, NONE, DISCRETE, NO_UNITS, ANYONE)                 \
    X(MACHINE_DIES, "machine.num_dies", 7, 4, U64, NONE, DISCRETE, NO_UNITS, ANYONE)                         \
    X(MACHINE_CORES, "machine.num_cores", 7, 5, U64, NONE, DISCRETE, NO_UNITS, ANYONE)                       \
    X(MACHINE_CPUS, "machine.num_cpus", 7, 6, U64, NONE, DISCRETE, NO_UNITS, ANYONE)                         \
    X(MACHINE_CPUS_ONLINE, "machine.num_cpus_online", 7, 7, U64, NONE, DISCRETE, NO_UNITS, ANYONE)           \
    X(MACHINE_TSC_HZ, "machine.system_tsc_freq", 7, 8, U64, NONE, DISCRETE, NO_UNITS, ANYONE)                \
    X(MACHINE_SLOTS, "machine.slots", 7, 9, U64, NONE, DISCRETE, NO_UNITS, ANYONE)                           \
    X(MACHINE_HAS_PMEM, "machine.has_pmem", 7, 10, U64, NONE, DISCRETE, NO_UNITS, ANYONE)                    \
    X(EVENT_STATE, "event.state", 3, 0, STRING, EVENT, INSTANT, NO_UNITS, USER)                              \
    X(EVENT_TIME_ENABLED, "event.time_enabled", 3, 1, U64, EVENT, COUNTER, NANOSECONDS, READER)              \
    X(EVENT_TIME_RUNNING, "event.time_running", 3, 2, U64, EVENT, COUNTER, NANOSECONDS, READER)              \
    X(EVENT_CODE, "event.state_code", 3, 3, U32, EVENT, INSTANT, NO_UNITS, USER)                             \
    X(OVERFLOW_COUNT, "overflow.count", 4, 0, U64, THRESHOLD, COUNTER, COUNT, READER)                        \
    X(OVERFLOW_LOST, "overflow.lost", 4, 1, U64, THRESHOLD, COUNTER, COUNT, READER)                          \
    X(OVERFLOW_RECORDS, "overflow.records", 4, 2, EVENT, THRESHOLD, INSTANT, NO_UNITS, CONTROLLER)           \
    X(OVERFLOW_THROTTLED, "overflow.throttled", 4, 3, U64, THRESHOLD, COUNTER, COUNT, READER)                \
    X(OVERFLOW_STATE, "overflow.state", 4, 4, STRING, THRESHOLD, INSTANT, NO_UNITS, READER)                  \
    X(OVERFLOW_CODE, "overflow.state_code", 4, 5, U32, THRESHOLD, INSTANT, NO_UNITS, READER)                 \
    X(PARAM_EVENT, "overflow.param.event", 4, 10, STRING, NONE, INSTANT, NO_UNITS, ANYONE)                   \
    X(PARAM_CPU, "overflow.param.cpu", 4, 11, U32, NONE, INSTANT, NO_UNITS, ANYONE)                          \
    X(PARAM_PID, "overflow.param.pid", 4, 12, U32, NONE, INSTANT, NO_UNITS, ANYONE)                          \
    X(PARAM_COMMAND, "overflow.param.command", 4, 13, STRING, NONE, INSTANT, NO_UNITS, ANYONE)               \
    X(PARAM_ADDRESS, "overflow.param.address", 4, 14, U64, NONE, INSTANT, NO_UNITS, ANYONE)                  \
    X(ATTACHED_PROCESSES, "attached.processes", 5, 0, STRING, PROCESS, INSTANT, NO_UNITS, USER)              \
    X(ATTACHED_CGROUPS, "attached.cgroups", 5, 1, STRING, CGROUP, INSTANT, NO_UNITS, USER)                   \
    X(ATTACHED_MISSED, "attached.missed", 5, 2, U64, NONE, COUNTER, COUNT, READER)                           \
    X(PROCESS_MEASURED, "attached.process_measured", 5, 4, STRING, PROCESS, INSTANT, NO_UNITS, USER)         \
    X(CGROUP_MEASURED, "attached.cgroup_measured", 5, 5, STRING, CGROUP, INSTANT, NO_UNITS, USER)            \
    X(CGROUP_START, "attached.cgroup_start", 5, 6, U64, CGROUP, DISCRETE, NANOSECONDS, USER)                 \
    X(CGROUP_ELAPSED, "attached.cgroup_elapsed", 5, 7, U64, CGROUP, COUNTER, NANOSECONDS, USER)              \
    X(PROCESS_CODE, "attached.process_code", 5, 8, U32, PROCESS, INSTANT, NO_UNITS, USER)                    \
    X(CGROUP_CODE, "attached.cgroup_code", 5, 9, U32, CGROUP, INSTANT, NO_UNITS, USER)                       \
    X(PERPROC_CODE, "attached.perproc_code", 5, 10, U32, PERPROC, INSTANT, NO_UNITS, USER)                   \
    X(CGROUP_DELEGATED, "attached.cgroup_delegated", 5, 11, U32, CGROUP, DISCRETE, NO_UNITS, USER)           \
    X(CGROUP_RUNS, "attached.cgroup_runs", 5, 12, U32, CGROUP, DISCRETE, COUNT, USER)                        \
    X(CGROUP_HASH, "attached.cgroup_hash", 5, 13, U32, CGROUP, DISCRETE, NO_UNITS, USER)                     \
    X(CGROUP_SINCE, "attached.cgroup_since", 5, 14, U64, CGROUP, INSTANT, NANOSECONDS, USER)                 \
    X(PROCESS_SINCE, "attached.process_since", 5, 15, U64, PROCESS, INSTANT, NANOSECONDS, USER)              \
    X(PERPROC_SERIAL, "attached.perproc_serial", 5, 16, U32, PERPROC, DISCRETE, NO_UNITS, USER)              \
    X(IDLE_TIME, "attached.idle_time", 5, 17, U64, NONE, COUNTER, NANOSECONDS, READER)                       \
    X(ATTACHED_PERTHREAD, "attached.perthread", 5, 18, STRING, THREAD, INSTANT, NO_UNITS, USER)              \
    X(PERTHREAD_CODE, "attached.perthread_code", 5, 19, U32, THREAD, INSTANT, NO_UNITS, USER)                \
    X(PERTHREAD_SERIAL, "attached.perthread_serial", 5, 20, U32, THREAD, DISCRETE, NO_UNITS, USER)           \
    X(PERTHREAD_PID, "attached.perthread_pid", 5, 21, U32, THREAD, DISCRETE, NO_UNITS, USER)                 \
    X(CGROUP_TIME_OBSERVED, "attached.cgroup_observed", 5, 22, U64, CGROUP, COUNTER, NANOSECONDS, USER)      \
    X(CGROUP_TIME_RUNNING, "attached.cgroup_running", 5, 23, U64, CGROUP, COUNTER, NANOSECONDS, USER)        \
    X(CGROUP_TIME_WAITING, "attached.cgroup_waiting", 5, 24, U64, CGROUP, COUNTER, NANOSECONDS, USER)        \
    X(CGROUP_TIME_STALLED, "attached.cgroup_stalled", 5, 25, U64, CGROUP, COUNTER, NANOSECONDS, USER)        \
    X(CGROUP_TIME_THROTTLED, "attached.cgroup_throttled", 5, 26, U64, CGROUP, COUNTER, NANOSECONDS, USER)    \
    X(CGROUP_UID, "attached.cgroup_uid", 5, 27, U32, CGROUP, DISCRETE, NO_UNITS, USER)                       \
    X(CGROUP_CPUS, "attached.cgroup_cpus", 5, 28, U32, CGROUP, DISCRETE, NO_UNITS, USER)                     \
    X(CGROUP_CPU_LIST, "attached.cgroup_cpu_list", 5, 29, STRING, CGROUP, DISCRETE, NO_UNITS, USER)          \
    X(CGROUP_POD, "attached.cgroup_pod", 5, 30, STRING, CGROUP, DISCRETE, NO_UNITS, USER)                    \
    X(ATTACHED_PERPROC, "attached.perproc", 5, 3, STRING, PERPROC, INSTANT, NO_UNITS, USER)

#define FIXED_CONSTANT(constant, ...) constant,
enum fixed {
    FIXED_METRICS(FIXED_CONSTANT) FIXED_COUNT
};

/* Those that do not take stores start here. */
#define FIRST_READ_ONLY CONTROL_PROBLEMS

struct fixed_metric {
    const char *name;
    enum fixed id;
    unsigned int cluster;
    unsigned int item;
    int type;
    enum indom indom;
    int semantics;
    pmUnits units;
    enum role readers;
};

extern const struct fixed_metric fixed_metrics[FIXED_COUNT];

/* NULL if the PMID is not a fixed metric's. */
const struct fixed_metric *fixed_by_pmid(const struct agent *agent, pmID pmid);
pmDesc fixed_desc(const struct agent *agent, const struct fixed_metric *metric);
