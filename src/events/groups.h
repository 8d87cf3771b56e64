/* The groups that are built in, in the syntax of [events]. */
#pragma once

#include "util/util.h"

struct built_in_group {
    const char *name;
    const char *text;
    bool takes_all; /* of its alternatives that count, and not only the first */
};

/* It ends with a row of zeros. */
extern const struct built_in_group built_in_groups[];
