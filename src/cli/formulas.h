/* The formulas of papi.derived, from etc/derived.in. */
#pragma once

#include "cli/metrics/expr.h"

struct formula {
    const char *name;
    double factor;
    const char *above; /* an event */
    const char *below; /* another, or NULL for the elapsed seconds */
    /* For a share that is a product: `above` is multiplied by this formula, at most 1, or by the rest of
     * that. */
    const char *fraction; /* or NULL */
    const char *added;    /* an event that is added to the product, or NULL */
    bool takes_rest;
    bool is_of_machine; /* no process or cgroup has it */
};

/* It ends with a row of zeros. */
extern const struct formula formulas[];

/* The name must be there. */
const struct formula *formula_named(const char *name);
/* The one that divides the event by the elapsed seconds, or NULL. */
const struct formula *formula_of_rate(const char *event);

/* Parsed, or NULL if it has none. */
const struct expr *formula_fraction(const struct formula *formula);
/* Appends all that it takes: first the one that tells it from other formulas, and last the divisor, if any.
 */
void formula_list_events(const struct formula *formula, struct vec *events);
