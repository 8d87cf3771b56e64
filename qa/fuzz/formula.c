/* A formula that is accepted has finite weights. */
#include "fuzz.h"

#include <math.h>

#include "events/formula.h"

static void fuzz(char *text)
{
    double weights[EVENT_OPERAND_LIMIT];

    for (size_t count = 1; count <= EVENT_OPERAND_LIMIT; count += 5)
        if (formula_weights("DERIVED_POSTFIX", text, count, weights) == 0)
            for (size_t i = 0; i < count; i++)
                assert(isfinite(weights[i]));
}
