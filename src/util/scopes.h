/* The folders that have a metric for each event. The pmns file must have each, and a test checks that. */
#pragma once

/*
 * The constant, the folder below papi, the instance domain, and what a value is; then which of the event's
 * ids its PMID has, and which place in that id. pmda/scopes.c has the rest, and refuses a place that is taken
 * or does not exist. Archives hold the last two columns, so they cannot change.
 */
#define SCOPES(X)                                                                                            \
    X(SYSTEM, "system", NONE, TOTAL, OWN, 0)                                                                 \
    X(PERCPU, "percpu", CPU, TOTAL, OWN, 1)                                                                  \
    X(PROCESS, "process", PROCESS, TOTAL, OWN, 2)                                                            \
    X(CGROUP, "cgroup", CGROUP, TOTAL, OWN, 3)                                                               \
    X(PERSOCKET, "persocket", SOCKET, TOTAL, SECOND, 0)                                                      \
    X(PERNODE, "pernode", NODE, TOTAL, SECOND, 1)                                                            \
    X(PERPROC, "perproc", PERPROC, TOTAL, SECOND, 2)                                                         \
    X(PERTHREAD, "perthread", THREAD, TOTAL, SECOND, 3)                                                      \
    X(PROCESS_ENABLED, "coverage.process.time_enabled", PROCESS, ENABLED, OF_PROCESS, 0)                     \
    X(PROCESS_RUNNING, "coverage.process.time_running", PROCESS, RUNNING, OF_PROCESS, 1)                     \
    X(PROCESS_LACKS, "coverage.process.lacks", PROCESS, LACKS, OF_PROCESS, 2)                                \
    X(CGROUP_ENABLED, "coverage.cgroup.time_enabled", CGROUP, ENABLED, OF_CGROUP, 0)                         \
    X(CGROUP_RUNNING, "coverage.cgroup.time_running", CGROUP, RUNNING, OF_CGROUP, 1)                         \
    X(CGROUP_LACKS, "coverage.cgroup.lacks", CGROUP, LACKS, OF_CGROUP, 2)                                    \
    X(SYSTEM_ENABLED, "coverage.system.time_enabled", NONE, ENABLED, OF_SYSTEM, 0)                           \
    X(SYSTEM_RUNNING, "coverage.system.time_running", NONE, RUNNING, OF_SYSTEM, 1)                           \
    X(SYSTEM_SINCE, "coverage.system.since", NONE, SINCE, OF_SYSTEM, 2)

/* Below a scope's folder, these list its metrics of the events that are on, and of each event once. */
#define SCOPE_ENABLED "all.enabled"
#define SCOPE_DISTINCT "all.distinct"

#define SCOPE_CONSTANT(constant, ...) SCOPE_##constant,
enum scope {
    SCOPES(SCOPE_CONSTANT) SCOPE_COUNT
};

/* As "papi.system.". */
const char *scope_prefix(enum scope scope);
/* The scope that a metric's name is in, in any letter case, or SCOPE_COUNT. */
enum scope scope_of_name(const char *name);
/* What follows the scope's prefix in the name, or all of a name that has none. */
const char *scope_after_prefix(const char *name);
