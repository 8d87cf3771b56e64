/* PCP's headers, and the differences between its versions. */
#pragma once

#include <pcp/pmapi.h>
#include <pcp/pmda.h>

/* PCP 7 gives the agent's kind of result a name of its own. */
#ifndef pmdaResult
#define pmdaResult pmResult
#endif

/* For the parameters that a callback has no use for. */
#define UNUSED __attribute__((unused))
