/*
 * papi.overflow.records. Each client gets every record once, from its first fetch on.
 *
 * The records are packed with libpcp_pmda's event arrays, but wait in the threshold's own backlog: with two
 * clients, PCP 6.0.3's event queues give the faster one duplicates and the slower one nothing.
 */
#pragma once

#include "pmda/agent.h"

int records_fetch(struct agent *agent, unsigned int instance, pmAtomValue *value);
/* The parameters have values only inside a record. */
int records_fetch_parameter(struct agent *agent, unsigned int instance, pmAtomValue *value);

/* Frees what the last fetch handed to libpcp_pmda. */
void records_release(struct agent *agent);
