#include "events/sum.h"

#include <math.h>

#include "events/formula.h"
#include "events/list.h"

#define LEAST_WEIGHT 1e-15
#define GREATEST_WEIGHT 1e15
#define EXAMPLE "write a sum as 64 * a + 64 * b - c"

static bool is_one_of(const char *word, const char *operators)
{
    return *word && !word[1] && strchr(operators, *word);
}

bool sum_has_operator(const struct vec *words)
{
    vec_for_each (const char, word, words)
        if (is_one_of(word, "+-*/"))
            return true;
    return false;
}

static bool is_weight(double weight)
{
    return fabs(weight) >= LEAST_WEIGHT && fabs(weight) <= GREATEST_WEIGHT;
}

static int take_factor(const char *word, struct addend *addend, struct reason *why)
{
    double number;

    if (is_one_of(word, "+-*"))
        return reason_set(why, -EINVAL, "%s stands where an event or a number belongs; " EXAMPLE,
                          reason_quote(word).text);
    if (text_to_double(word, &number)) {
        addend->weight *= number;
        if (is_weight(addend->weight))
            return 0;
        return reason_set(why, -EINVAL, "a weight is from %g to %g, not %s", LEAST_WEIGHT, GREATEST_WEIGHT,
                          reason_quote(word).text);
    }
    if (addend->word)
        return reason_set(why, -EINVAL, "%s times an event is no counter; one of the two must be a number",
                          reason_quote(word).text);
    if (list_is_braces(word) || list_is_glob(word))
        return reason_set(
            why, -EINVAL,
            "%s is not one event; a sum takes no braces or globs, and has spaces around each operator",
            reason_quote(word).text);
    addend->word = word;
    return 0;
}

/* Takes an event and the numbers that it is multiplied by, and leaves *at on the word after them. */
static int take_addend(const struct vec *words, size_t *at, struct addend *addend, struct reason *why)
{
    for (;; *at += 2) {
        if (*at == words->count)
            return reason_set(why, -EINVAL, "the sum ends in an operator; " EXAMPLE);

        const int error = take_factor(words->items[*at], addend, why);
        if (error < 0)
            return error;
        if (*at + 1 == words->count || !is_one_of(words->items[*at + 1], "*"))
            break;
    }
    if (++*at < words->count && !is_one_of(words->items[*at], "+-"))
        return reason_set(why, -EINVAL, "%s has no operator before it; " EXAMPLE,
                          reason_quote(words->items[*at]).text);
    if (!addend->word)
        return reason_set(why, -EINVAL, "the number %s multiplies no event; " EXAMPLE,
                          reason_quote(words->items[*at - 1]).text);
    return 0;
}

int sum_parse(const struct vec *words, struct vec *addends, struct reason *why)
{
    int error = 0;

    vec_for_each (const char, word, words)
        if (*word == '/')
            return reason_set(why, -EINVAL,
                              "a sum cannot divide; use a weight, as in 0.5 * a, and leave ratios to PCP's "
                              "derived metrics");
    for (size_t at = 0; at < words->count && error == 0;) {
        struct addend *addend = ALLOC(struct addend, .weight = is_one_of(words->items[at], "-") ? -1 : 1);

        vec_append(addends, addend);
        if (addends->count > SUM_LIMIT)
            return reason_set(why, -EINVAL, "a sum has at most %d events", SUM_LIMIT);
        at += is_one_of(words->items[at], "+-");
        error = take_addend(words, &at, addend, why);
    }
    return error;
}

static const char *unit_of(const struct event *event)
{
    if (event->unit_name)
        return event->unit_name;
    if (event->unit == UNIT_NANOSECONDS)
        return "ns";
    return event->unit == UNIT_COUNT ? "counts" : "other units";
}

static bool have_same_unit(const struct event *a, const struct event *b)
{
    const bool goes_by_name = a->unit == UNIT_COUNT || a->unit == UNIT_OTHER;

    return a->unit == b->unit && (!goes_by_name || strcasecmp(unit_of(a), unit_of(b)) == 0);
}

/* Each CPU has its own total, so what one box takes away must be read where the other box is. */
static bool have_same_readers(const struct event *a, const struct event *b)
{
    return a->origin != ORIGIN_UNCORE || a->refusal || b->refusal ||
           strcmp(a->operands[0].pmu->family, b->operands[0].pmu->family) == 0;
}

static int check_pair(const struct addend *first, const struct addend *other, bool subtracts,
                      struct reason *why)
{
    const struct event *a = first->event;
    const struct event *b = other->event;

    if (b->origin == ORIGIN_COMPONENT || b->instant)
        return reason_set(why, -EINVAL, "%s %s, and a sum takes only the kernel's counters", b->name,
                          b->instant ? "is a reading" : "belongs to one of PAPI's other components");
    if (!have_same_unit(a, b))
        return reason_set(why, -EINVAL,
                          "%s is in %s and %s is in %s; the events of a sum must have the same units",
                          a->name, unit_of(a), b->name, unit_of(b));
    if ((a->origin == ORIGIN_UNCORE) != (b->origin == ORIGIN_UNCORE))
        return reason_set(
            why, -EINVAL,
            "of %s and %s, one counts on each CPU and the other on each socket; add them in a derived metric",
            a->name, b->name);
    if (subtracts && !have_same_readers(a, b))
        return reason_set(why, -EINVAL,
                          "%s and %s are on different uncore PMUs; subtract them in a derived metric",
                          a->name, b->name);
    return 0;
}

static int check_addends(const struct vec *addends, struct reason *why)
{
    const struct addend *first = NULL;
    bool subtracts = false;
    int error = 0;

    vec_for_each (const struct addend, addend, addends)
        subtracts = subtracts || addend->weight < 0 || event_subtracts(addend->event);
    vec_for_each (const struct addend, addend, addends) {
        /* An alias that does not count here has no units to compare. */
        if (error < 0 || (addend->event->is_alias && addend->event->refusal))
            continue;
        first = first ? first : addend;
        error = check_pair(first, addend, subtracts, why);
    }
    vec_for_each (const struct addend, addend, addends)
        if (error == 0)
            error = event_check(addend->event, why);
    return error;
}

static struct operand *find_alike(const struct event *sum, const struct operand *operand)
{
    operand_for_each (struct operand, other, sum)
        if (encoding_equal(&other->encoding, &operand->encoding) && other->pmu == operand->pmu &&
            other->kinds == operand->kinds && other->per_package == operand->per_package)
            return other;
    return NULL;
}

void sum_add(struct event *sum, const struct event *event, double weight, uint32_t kinds)
{
    sum->kinds = (sum->operand_count > 0 ? sum->kinds : 0) | (event->kinds & kinds);
    for (size_t i = 0; i < event->operand_count && sum->operand_count <= SUM_BOX_LIMIT; i++) {
        struct operand operand = event->operands[i];

        operand.weight *= weight;
        operand.kinds = (operand.kinds ? operand.kinds : UINT32_MAX) & event->kinds & kinds;

        struct operand *alike = find_alike(sum, &operand);
        if (alike)
            alike->weight += operand.weight;
        else if (operand.kinds)
            event_add_operand(sum, &operand);
    }
    sum->is_core_wide = sum->is_core_wide || event->is_core_wide;
}

/* Drops the operands that have cancelled out. */
static int check_operands(struct event *sum, struct reason *why)
{
    const size_t limit = sum->origin == ORIGIN_UNCORE ? SUM_BOX_LIMIT : SUM_LIMIT;
    size_t kept = 0;
    bool rises = false;
    bool is_in_range = true;

    if (sum->operand_count > limit)
        return reason_set(why, -EINVAL, "the sum takes more than %zu counters, which is the limit", limit);
    operand_for_each (struct operand, operand, sum) {
        if (operand->weight == 0) {
            free(operand->native);
            continue;
        }
        rises = rises || operand->weight > 0;
        is_in_range = is_in_range && is_weight(operand->weight);
        sum->number = operand->weight == round(operand->weight) ? sum->number : NUMBER_REAL;
        sum->operands[kept++] = *operand;
    }
    sum->operand_count = kept;
    if (!is_in_range)
        return reason_set(why, -EINVAL, "a counter's weight in the sum comes to less than %g or more than %g",
                          LEAST_WEIGHT, GREATEST_WEIGHT);
    return rises ? 0 : reason_set(why, -EINVAL, "the sum can never be more than 0, so it is no counter");
}

int sum_make(const struct vec *addends, const char *name, struct event **made, struct reason *why)
{
    const struct event *first = ((const struct addend *)addends->items[0])->event;
    int error = check_addends(addends, why);

    if (error < 0)
        return error;

    struct event *sum = event_new(name, "A weighted sum of events");
    sum->from_kernel = true;
    sum->origin = first->origin;
    sum->unit = first->unit;
    sum->unit_name = first->unit_name ? alloc_text(first->unit_name) : NULL;
    vec_for_each (const struct addend, addend, addends) {
        sum->origin = addend->event->origin == sum->origin ? sum->origin : ORIGIN_CORE;
        sum->number = addend->event->number == NUMBER_REAL ? NUMBER_REAL : sum->number;
        sum_add(sum, addend->event, addend->weight, UINT32_MAX);
    }
    error = check_operands(sum, why);
    if (error < 0)
        event_free(sum);
    else
        *made = sum;
    return error;
}

char *sum_describe(const struct vec *addends)
{
    char *text = NULL;

    vec_for_each (const struct addend, addend, addends)
        formula_append(&text, addend->weight, addend->event->name);
    return text;
}
