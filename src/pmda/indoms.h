/* The instance domains. Archives hold their serial numbers and instance ids, so those cannot change. */
#pragma once

#include "pmda/pcp.h"

/* With what gives the instance id, and what an instance stands for. */
enum indom {
    INDOM_NONE = -1,
    INDOM_CPU = 0,        /* its number; NULL */
    INDOM_COMPONENT = 1,  /* a hash of the name, since PAPI's index depends on its build; the name */
    INDOM_EVENT = 2,      /* its event id; struct event */
    INDOM_DEFINITION = 3, /* a hash of the name; struct definition */
    INDOM_PROBLEM = 4,    /* its place, from 1; the sentence */
    INDOM_PROCESS = 5,    /* its PID; struct target */
    INDOM_CGROUP = 6,     /* a hash of the path; struct target */
    INDOM_THRESHOLD = 7,  /* its event's id; struct threshold */
    INDOM_SOCKET = 8,     /* its number; NULL */
    INDOM_NODE = 9,       /* its number; NULL */
    INDOM_PERPROC = 10,   /* its PID; struct target */
    INDOM_THREAD = 11,    /* its TID; struct target */
    INDOM_COUNT,
};

struct instance {
    int id;
    void *object;
};

struct instances {
    struct instance *all;
    size_t count;
    bool is_listed;
};

/* Nothing is kept from one request to the next, as each client sees other instances. Zeroed, it is empty. */
struct indoms {
    struct instances selected[INDOM_COUNT];
    struct vec problems;
    pmdaIndom table[INDOM_COUNT]; /* filled only while libpcp_pmda answers from it */
};

struct agent;

static inline pmInDom indoms_id(unsigned int domain, enum indom indom)
{
    return indom == INDOM_NONE ? PM_INDOM_NULL : pmInDom_build(domain, (unsigned int)indom);
}

static inline bool indoms_is_of_targets(enum indom indom)
{
    return indom == INDOM_PROCESS || indom == INDOM_CGROUP || indom == INDOM_PERPROC || indom == INDOM_THREAD;
}

/* Those that the request's client may see, and that its profile selects. The profile may be NULL. */
const struct instances *indoms_select(struct agent *agent, enum indom indom, const pmProfile *profile);
/* At the end of each request that has called that. */
void indoms_release(struct indoms *indoms);

/* As pmdaInstance(). */
int indoms_answer(struct agent *agent, enum indom indom, int instance, char *name, pmInResult **result,
                  pmdaExt *ext);
