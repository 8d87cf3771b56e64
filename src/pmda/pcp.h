/* PCP's headers, and the differences between its versions. */
#pragma once

#include <pcp/pmapi.h>
#include <pcp/pmda.h>

#include "util/util.h"

/* PCP 7 gives the agent's kind of result a name of its own. */
#ifndef pmdaResult
#define pmdaResult pmResult
#endif

/*
 * PCP 6's pmdaMain() never frees the values of a store, and any client may send one. They are in one buffer.
 * With none left in the result, a version that would free them has nothing to do.
 */
int __pmUnpinPDUBuf(void *handle); /* NOLINT(bugprone-reserved-identifier,cert-*): libpcp's */

static inline void pcp_free_stored_values(pmdaResult *result)
{
    if (result->numpmid > 0 && __pmUnpinPDUBuf(result->vset[0]))
        result->numpmid = 0;
}
