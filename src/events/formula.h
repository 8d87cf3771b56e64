/* A preset's formula as one weight for each operand. Only a weighted sum of counters is itself a counter. */
#pragma once

#include "events/event.h"

/* `derived` and `postfix` are PAPI's. Returns -EDOM for a ratio or product, and -EINVAL for bad syntax. */
int formula_weights(const char *derived, const char *postfix, size_t operand_count,
                    double weights[EVENT_OPERAND_LIMIT]);

/* Makes *text, which starts as NULL, read as "A + 4 * B - C". */
void formula_append(char **text, double weight, const char *name);
