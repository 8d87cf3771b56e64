/* The values in one fetch, whose instances are sorted. */
#pragma once

#include "cli/metric.h"

static inline void result_free(pmResult **result)
{
    if (*result)
        pmFreeResult(*result);
    *result = NULL;
}

#define AUTO_FREE_RESULT __attribute__((cleanup(result_free)))

/* These give NULL or NAN where there is no value, also for a NULL metric or result. */
pmValueSet *result_values(const pmResult *result, const struct metric *metric);
long double result_number(const pmResult *result, const struct metric *metric, int instance);
/* The caller frees it. */
char *result_text(const pmResult *result, const struct metric *metric, int instance);
