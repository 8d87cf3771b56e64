#include "events/formula.h"

#include <ctype.h>
#include <math.h>

enum {
    STACK_LIMIT = 32,
    CONSTANT = EVENT_OPERAND_LIMIT,
};

/* A weight for each operand, and then the constant. */
struct sum {
    double parts[EVENT_OPERAND_LIMIT + 1];
};

static bool is_constant(const struct sum *sum)
{
    for (size_t i = 0; i < CONSTANT; i++)
        if (sum->parts[i] != 0)
            return false;
    return true;
}

static struct sum plus_times(struct sum base, const struct sum *added, double factor)
{
    for (size_t i = 0; i <= CONSTANT; i++)
        base.parts[i] += added->parts[i] * factor;
    return base;
}

static int apply(char sign, struct sum *left, const struct sum *right)
{
    const struct sum zero = {0};

    if (sign == '+' || sign == '-')
        *left = plus_times(*left, right, sign == '+' ? 1 : -1);
    else if (sign == '*' && is_constant(right))
        *left = plus_times(zero, left, right->parts[CONSTANT]);
    else if (sign == '*' && is_constant(left))
        *left = plus_times(zero, right, left->parts[CONSTANT]);
    else if (sign == '/' && is_constant(right) && right->parts[CONSTANT] != 0)
        *left = plus_times(zero, left, 1 / right->parts[CONSTANT]);
    else
        return -EDOM;
    return 0;
}

/* An operand, as N2, or a whole number. */
static int take_operand(const char **text, size_t operand_count, struct sum *operand)
{
    const bool is_operand = **text == 'N';
    const char *digits = is_operand ? *text + 1 : *text;
    char *end;

    if (!isdigit((unsigned char)*digits))
        return -EINVAL;
    const unsigned long number = strtoul(digits, &end, 10);
    if (is_operand && number >= operand_count)
        return -EINVAL;

    *operand = (struct sum){0};
    if (is_operand)
        operand->parts[number] = 1;
    else
        operand->parts[CONSTANT] = (double)number;
    *text = end;
    return 0;
}

static int evaluate(const char *postfix, size_t operand_count, double weights[EVENT_OPERAND_LIMIT])
{
    struct sum stack[STACK_LIMIT];
    size_t depth = 0;

    while (*postfix) {
        int error = 0;

        if (*postfix == '|') {
            postfix++;
        } else if (*postfix == '#') {
            error = -EDOM; /* the clock rate */
        } else if (strchr("+-*/", *postfix)) {
            error = depth < 2 ? -EINVAL : apply(*postfix++, &stack[depth - 2], &stack[depth - 1]);
            depth--;
        } else {
            error = depth == STACK_LIMIT ? -EINVAL : take_operand(&postfix, operand_count, &stack[depth++]);
        }
        if (error < 0)
            return error;
    }
    if (depth != 1)
        return -EINVAL;
    if (is_constant(&stack[0]) || stack[0].parts[CONSTANT] != 0)
        return -EDOM;
    memcpy(weights, stack[0].parts, operand_count * sizeof(*weights));
    return 0;
}

int formula_weights(const char *derived, const char *postfix, size_t operand_count,
                    double weights[EVENT_OPERAND_LIMIT])
{
    static const struct {
        const char *derived;
        double later_operands;
    } simple[] = {{"NOT_DERIVED", 0}, {"DERIVED_CMPD", 0}, {"DERIVED_ADD", 1}, {"DERIVED_SUB", -1}};

    if (operand_count == 0 || operand_count > EVENT_OPERAND_LIMIT)
        return -EINVAL;
    if (strcmp(derived, "DERIVED_POSTFIX") == 0)
        return evaluate(postfix, operand_count, weights);

    for (size_t kind = 0; kind < COUNT_OF(simple); kind++) {
        if (strcmp(derived, simple[kind].derived) != 0)
            continue;
        for (size_t i = 0; i < operand_count; i++)
            weights[i] = i == 0 ? 1 : simple[kind].later_operands;
        return 0;
    }
    return -EDOM; /* the rest are rates per second */
}

void formula_append(char **text, double weight, const char *name)
{
    if (*text)
        alloc_append(text, " %c ", weight < 0 ? '-' : '+');
    else if (weight < 0)
        alloc_append(text, "- ");
    if (fabs(weight) != 1)
        alloc_append(text, "%.15g * ", fabs(weight));
    alloc_append(text, "%s", name);
}
