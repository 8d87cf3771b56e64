/* A preset's formula as one weight for each term. Only a weighted sum of counters is itself a counter. */
#pragma once

#include <stddef.h>

#include "catalog/event.h"

/* `derived` and `postfix` are PAPI's. Returns -EDOM for a ratio or product of terms, -EINVAL for nonsense. */
int formula_weights(const char *derived, const char *postfix, size_t term_count,
                    double weights[EVENT_TERM_LIMIT]);

/* As "A + 4 * B - C". The caller frees it. */
char *formula_describe(const struct term *terms, size_t count);
