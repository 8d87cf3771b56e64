/* For tools that fetch from the local pmcd, and end at the first error. */
#pragma once

#include <err.h>
#include <pcp/pmapi.h>

static inline int checked(int status)
{
    if (status < 0)
        errx(EXIT_FAILURE, "%s", pmErrStr(status));
    return status;
}

static inline double microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* The caller frees the PMIDs. */
static inline pmID *connect_and_look_up(int count, char **names)
{
    pmID *pmids = calloc((size_t)count, sizeof(*pmids));

    checked(pmNewContext(PM_CONTEXT_HOST, "local:"));
    checked(pmLookupName(count, (const char **)names, pmids));
    return pmids;
}

/* Every metric that is not derived must have a value. */
static inline pmResult *fetch_values(int count, pmID *pmids)
{
    pmResult *result;

    checked(pmFetch(count, pmids, &result));
    for (int i = 0; i < count; i++)
        if (checked(result->vset[i]->numval) == 0 && !IS_DERIVED(pmids[i]))
            errx(EXIT_FAILURE, "metric %d has no value", i + 1);
    return result;
}

static inline uint64_t value_of(const pmValueSet *values, int index)
{
    pmAtomValue value;

    checked(pmExtractValue(values->valfmt, &values->vlist[index], PM_TYPE_U64, &value, PM_TYPE_U64));
    return value.ull;
}
