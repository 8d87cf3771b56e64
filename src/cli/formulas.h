/* The formulas of papi.derived, from etc/derived.in. */
#pragma once

#include "util/util.h"

struct formula {
    const char *name;
    double factor;
    const char *above;  /* an event */
    const char *below;  /* another, or NULL for the elapsed seconds */
    bool is_of_machine; /* no process or cgroup has it */
};

/* It ends with a row of zeros. */
extern const struct formula formulas[];

/* The name must be there. */
const struct formula *formula_named(const char *name);
/* The one that divides the event by the elapsed seconds, or NULL. */
const struct formula *formula_of_rate(const char *event);
