/* What job and jobs know beside the counts: of a whole job, or of its part on one node. */
#pragma once

#include <math.h>

#include "cli/report.h"

/* The share of the CPU packages' energy. */
struct estimate {
    double joules; /* or NAN */
    bool is_partial;
};

/* Where the CPU packages' joules went in some time. The three add up to what was measured. */
struct energy_account {
    double of_chosen;
    double of_others; /* jobs */
    double unshared;
};

/* What a chart shows over time. */
enum course {
    COURSE_CPUS,
    COURSE_IPC,
    COURSE_RETIRING,
    COURSE_BAD_SPECULATION,
    COURSE_FRONT_END,
    COURSE_BACK_END,
    COURSE_FLOPS,
    COURSE_MEMORY_READ,
    COURSE_MEMORY_WRITE,
    COURSE_POWER,
    COURSE_COUNT,
};

struct moment {
    double start;
    double end;
    double values[COURSE_COUNT]; /* or NAN */
};

/* A number that is not known is NAN. */
struct job_facts {
    char *id; /* or NULL for a cgroup that is no job */
    double uid;
    const char *user; /* or NULL */
    double cpus;      /* that it was given */
    /* CPU-seconds. */
    double given;
    double used;
    struct estimate energy;
    bool is_running;

    /* Of a part. */
    char *host;
    char *title; /* the same, or its container */
    bool was_alone;
    struct vec moments;           /* for a page */
    const struct vec *of_machine; /* the node's moments, or NULL */

    /* Of a whole job. */
    const char *pod;   /* as it was given, if the parts are containers; or NULL */
    struct vec hosts;  /* the titles of the parts */
    struct vec parts;  /* their reports, for job alone */
    struct vec unseen; /* the names of the nodes that have no samples of its time, for job alone */
    bool may_lack_nodes;
    bool lacks_time; /* of a node, so its rates are too low as well */
    char *imbalance; /* or NULL */
    struct energy_account account;
};

static inline struct job_facts facts_unknown(void)
{
    return (struct job_facts){.uid = NAN, .cpus = NAN, .given = NAN, .used = NAN, .energy.joules = NAN};
}

static inline double facts_share_used(const struct job_facts *facts)
{
    return facts->given > 0 ? facts->used / facts->given : NAN;
}

/* A job that has used all of its CPUs can seem to have used a little more. */
static inline double facts_idle_hours(const struct job_facts *facts)
{
    return (facts->used > facts->given ? 0 : facts->given - facts->used) / 3600;
}

/* On one node, the elapsed time lacks the same as the counts. */
static inline bool facts_has_low_rates(const struct job_facts *facts)
{
    return facts->may_lack_nodes || (facts->lacks_time && facts->hosts.count > 1);
}

static inline double account_measured(struct energy_account account)
{
    return account.of_chosen + account.of_others + account.unshared;
}

static inline void account_add(struct energy_account *account, struct energy_account more)
{
    *account =
        (struct energy_account){account->of_chosen + more.of_chosen, account->of_others + more.of_others,
                                account->unshared + more.unshared};
}

#define ENERGY_METHOD                                                                                        \
    "in each interval, a socket's joules are divided among the jobs by the cycles that each ran there"
