/* Shares out each socket's joules among the cgroups that ran there, by their cycles. */
#pragma once

#include "cli/job/facts.h"
#include "cli/source.h"

/* One cgroup's part in the interval that ends at the node's next sample. */
struct claim {
    double cycles;  /* or NAN if they are not known */
    char *cpus;     /* as papi.attached.cgroup_cpu_list has them, or NULL */
    bool is_chosen; /* and not another job */
    struct estimate *estimate;
};

/* A counter of each socket or CPU, at the last two samples. */
struct readings {
    struct metric *metric;
    struct metric *since;
    double last_since;
    struct vec all; /* of struct reading, by id */
};

struct meter {
    struct readings energy, cycles, cycles_of_cpus;
};

/* Appends its metrics to those to fetch. */
void meter_open(struct meter *meter, struct vec *fetched);
void meter_close(struct meter *meter);
bool meter_is_in(const struct meter *meter, const pmResult *result);
/* Ends an interval, and adds its shares to the claims' estimates. The account is 0 if it was not measured. */
struct energy_account meter_take(struct meter *meter, const pmResult *result, const struct vec *claims);
/* Of all sockets in that interval, or NAN. */
double meter_cycles(const struct meter *meter);
