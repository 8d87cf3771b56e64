/* A whole number that never decreases, fed with estimates that may be fractions or negative. */
#pragma once

#include <stdint.h>

struct total {
    uint64_t value;
    long double rest; /* a fraction still to be added, or a debt that later counts pay off */
};

void total_add(struct total *total, long double count);
