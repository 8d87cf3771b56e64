/* papi.control.overflow and papi.overflow.*, for the table in fixed.c. */
#pragma once

#include "pmda/agent.h"

/* Items of the cluster papi.overflow. */
enum {
    OVERFLOW_CLUSTER = 4,
    OVERFLOW_RECORDS = 2,
    OVERFLOW_EVENT = 10,
    OVERFLOW_CPU,
    OVERFLOW_PID,
    OVERFLOW_COMMAND,
    OVERFLOW_ADDRESS,
};

int overflow_fetch_thresholds(struct agent *agent, unsigned int instance, pmAtomValue *value);
int overflow_store_thresholds(struct agent *agent, const pmAtomValue *value, struct reason *why);

int overflow_fetch_count(struct agent *agent, unsigned int instance, pmAtomValue *value);
int overflow_fetch_lost(struct agent *agent, unsigned int instance, pmAtomValue *value);
int overflow_fetch_throttled(struct agent *agent, unsigned int instance, pmAtomValue *value);
int overflow_fetch_state(struct agent *agent, unsigned int instance, pmAtomValue *value);
