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

const struct expr *formula_fraction(const struct formula *formula)
{
    static struct expr *parsed[COUNT_OF(formulas)];
    struct expr **fraction = &parsed[formula - formulas];

    if (formula->fraction && !*fraction && expr_parse(formula->fraction, fraction, &(struct reason){""}) < 0)
        abort();
    return *fraction;
}

void formula_list_events(const struct formula *formula, struct vec *events)
{
    if (formula->fraction)
        expr_list_names(formula_fraction(formula), events);
    vec_append(events, formula->above);
    if (formula->added)
        vec_append(events, formula->added);
    if (formula->below)
        vec_append(events, formula->below);
}
