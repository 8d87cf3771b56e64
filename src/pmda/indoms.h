/* The instance domains. Archives hold their serial numbers and instance ids, so those cannot change. */
#pragma once

#include "host/cpu_list.h"
#include "pmda/pcp.h"

enum indom {
    INDOM_NONE = -1,
    INDOM_CPU = 0,       /* by CPU number */
    INDOM_COMPONENT = 1, /* by a hash of the name, since PAPI's index depends on its build */
    INDOM_EVENT = 2,     /* by event id */
    INDOM_COUNT,
};

struct indoms {
    pmdaIndom table[INDOM_COUNT];
    struct cpu_list cpus; /* those in the table */
};

struct agent;

pmInDom indoms_id(unsigned int domain, enum indom indom);
/* PAPI's index of the component with that instance id, or -1. */
int indoms_component(unsigned int instance);

void indoms_init(struct indoms *indoms);
/* Brings the table up to date with the CPUs and the events that are on. */
void indoms_refresh(struct agent *agent);
void indoms_clear(struct indoms *indoms);
