#include "cli/formulas.h"

const struct formula formulas[] = {
#include "formulas.inc"
    {0},
};

const struct formula *formula_named(const char *name)
{
    for (const struct formula *formula = formulas; formula->name; formula++)
        if (strcmp(formula->name, name) == 0)
            return formula;
    abort();
}

const struct formula *formula_of_rate(const char *event)
{
    for (const struct formula *formula = formulas; formula->name; formula++)
        if (!formula->below && strcmp(formula->above, event) == 0)
            return formula;
    return NULL;
}
