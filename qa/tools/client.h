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

static inline int store_text(pmID pmid, const char *text)
{
    const size_t size = PM_VAL_HDR_SIZE + strlen(text) + 1;
    pmValueBlock *block = calloc(1, size + sizeof(*block));
    pmValueSet values = {.pmid = pmid, .numval = 1, .valfmt = PM_VAL_SPTR};

    *block = (pmValueBlock){.vtype = PM_TYPE_STRING, .vlen = size & 0xffffff};
    memcpy((char *)block + PM_VAL_HDR_SIZE, text, strlen(text) + 1);
    values.vlist[0] = (pmValue){.inst = (int)PM_IN_NULL, .value.pval = block};

    const int status = pmStore(&(pmResult){.numpmid = 1, .vset = {&values}});
    free(block);
    return status;
}
