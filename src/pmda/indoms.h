/* The instance domains. Archives hold their serial numbers and instance ids, so those cannot change. */
#pragma once

#include "pmda/pcp.h"

/* With what gives the instance id, and what indoms_find() returns. */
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
    INDOM_COUNT,
};

struct indoms {
    pmdaIndom table[INDOM_COUNT];
    void *entries[INDOM_COUNT];      /* trees, by instance id */
    struct vec objects[INDOM_COUNT]; /* in the order of the table */
    size_t next;                     /* the place after the last that was found there */
    uint64_t collector_version;
    uint64_t targets_version;
    uint64_t perproc_version;
    uint64_t problems_version;
    struct vec problems; /* copies */
};

struct agent;

static inline pmInDom indoms_id(unsigned int domain, enum indom indom)
{
    return indom == INDOM_NONE ? PM_INDOM_NULL : pmInDom_build(domain, (unsigned int)indom);
}

/* Once the agent has started. */
void indoms_init(struct agent *agent);
/* After a reload. */
void indoms_refresh_definitions(struct agent *agent);
/* Brings them up to date with the counters, except for INDOM_PERPROC. */
void indoms_refresh(struct agent *agent);
/* That one is large and always changing, so only a request that uses it pays for this. */
void indoms_refresh_perproc(struct agent *agent);
void indoms_clear(struct indoms *indoms);

/* What an instance stands for, as of the last refresh. */
void *indoms_find(struct indoms *indoms, enum indom indom, unsigned int instance);
