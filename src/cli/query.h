/* The metrics of some events in one scope, and how to read a target's sample from a fetch of them. */
#pragma once

#include "cli/report.h"
#include "cli/sample.h"
#include "cli/state.h"

/* Each metric may be NULL. */
struct query {
    enum scope scope;    /* of the machine, a process, a cgroup, papi.perproc or papi.perthread */
    struct vec *fetched; /* to which it appends its metrics */
    struct vec columns;
    struct state_metrics state;
    struct metric *serial, *since, *start, *elapsed, *runs, *hash, *delegated, *pod;
    struct metric *measured; /* for an archive that has the coverage only as a text */
    struct metric *missed;
    struct metric *pid;                   /* of a thread's process */
    struct metric *times[CGROUP_TIMES];   /* from query_add_times() on */
    struct metric *uid, *cpus, *cpu_list; /* from query_add_allocation() on */
};

void query_open(struct query *query, enum scope scope, struct vec *fetched);
void query_close(struct query *query);
/* Returns NULL if the scope lacks the event. With `or_machine`, it then takes the machine's. */
struct column *query_add(struct query *query, const char *event, bool or_machine);
/* For cgroups: their times of running and waiting. */
void query_add_times(struct query *query);
/* For jobs: their users and their CPUs. */
void query_add_allocation(struct query *query);
/* The column of the event, under any of its names; or NULL. */
struct column *query_find(const struct query *query, const char *event);
/* One that has the targets as instances, or NULL. */
const struct metric *query_of_targets(const struct query *query);

/* Whether the result would have a target if there were one. An archive has records of other metrics too. */
bool query_is_in(const struct query *query, const pmResult *result);
/* Whether the values of that id are those of that name. An archive can keep the name of an earlier cgroup. */
bool query_has_name(const struct query *query, const pmResult *result, const struct instance *instance);
/* Tells pod_names.h what Kubernetes calls it. */
void query_take_pod(const struct query *query, const pmResult *result, const struct instance *cgroup);
/* The caller frees it. */
struct sample *query_sample(const struct query *query, const pmResult *result, int id);
/* Gives each total that has no value its reason, by the live agent. */
void query_explain(const struct state *of_target, struct report *report, const char *otherwise);
