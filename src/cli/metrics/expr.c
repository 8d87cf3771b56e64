#include "cli/metrics/expr.h"

#include <ctype.h>
#include <math.h>

struct parser {
    const char *at;
    unsigned int nesting;
    int error;
    struct reason *why;
};

static const struct {
    const char *name;
    enum expr_kind kind;
} functions[] = {{"min", EXPR_MIN},
                 {"max", EXPR_MAX},
                 {"d_ratio", EXPR_RATIO},
                 {"has_event", EXPR_HAS_EVENT},
                 {"source_count", EXPR_SOURCE_COUNT},
                 {"strcmp_cpuid_str", EXPR_IS_CPU}};

/* From the weakest to the strongest. */
static const char *const operators[] = {"|", "^", "&", "<>", "+-", "*/%"};

static struct expr *parse_choice(struct parser *parser);

void expr_free(struct expr *expr)
{
    if (!expr)
        return;
    for (size_t i = 0; i < EXPR_OPERANDS; i++)
        expr_free(expr->operands[i]);
    free(expr->name);
    free(expr);
}

/* After an error the text seems to end, so that the callers come back with what they have. */
static void expect(struct parser *parser, bool is_there, const char *wanted)
{
    if (is_there || parser->error < 0)
        return;
    parser->error = *parser->at ? reason_set(parser->why, -EINVAL, "has %s where %s belongs",
                                             reason_quote(parser->at).text, wanted)
                                : reason_set(parser->why, -EINVAL, "ends where %s belongs", wanted);
    parser->at = "";
}

static void check_depth(struct parser *parser, unsigned int depth)
{
    if (depth <= EXPR_DEPTH_LIMIT || parser->error < 0)
        return;
    parser->error = reason_set(parser->why, -E2BIG, "is nested more than %d deep", EXPR_DEPTH_LIMIT);
    parser->at = "";
}

static struct expr *combine(struct parser *parser, int kind, struct expr *first, struct expr *second,
                            struct expr *third)
{
    struct expr *expr = ALLOC(struct expr, .kind = kind, .operands = {first, second, third});

    for (size_t i = 0; i < EXPR_OPERANDS; i++)
        if (expr->operands[i])
            expr->depth = MAX(expr->depth, expr->operands[i]->depth + 1);
    check_depth(parser, expr->depth);
    return expr;
}

/* Returns the next character if it is one of those, or else 0. */
static char take(struct parser *parser, const char *characters)
{
    parser->at += strspn(parser->at, " \t\r\n");
    if (!*parser->at || !strchr(characters, *parser->at))
        return '\0';
    return *parser->at++;
}

static size_t length_of_name(const char *text)
{
    for (const char *at = text;; at++) {
        if (*at == '\\' && at[1] && strchr("-,=", at[1]))
            at++;
        else if (!*at || !isascii(*at) || !(isalnum((unsigned char)*at) || strchr("_.:@", *at)))
            return (size_t)(at - text);
    }
}

static bool take_word(struct parser *parser, const char *word)
{
    take(parser, "");
    if (length_of_name(parser->at) != strlen(word) || strncmp(parser->at, word, strlen(word)) != 0)
        return false;
    parser->at += strlen(word);
    return true;
}

static struct expr *parse_name(struct parser *parser, enum expr_kind kind)
{
    take(parser, "");

    const char *end = parser->at + length_of_name(parser->at);
    char *name = alloc_array((size_t)(end - parser->at) + 1, 1);
    for (char *out = name; parser->at < end; parser->at++)
        if (*parser->at != '\\')
            *out++ = (char)(*parser->at == '@' ? '/' : *parser->at);
    expect(parser, *name, "a name or a number");
    return ALLOC(struct expr, .kind = (int)kind, .name = name);
}

static struct expr *parse_call(struct parser *parser, enum expr_kind kind)
{
    struct expr *expr;

    expect(parser, take(parser, "("), "(");
    if (kind < EXPR_MIN) {
        expr = parse_name(parser, kind);
    } else {
        struct expr *first = parse_choice(parser);

        expect(parser, take(parser, ","), "a comma");
        expr = combine(parser, (int)kind, first, parse_choice(parser), NULL);
    }
    expect(parser, take(parser, ")"), ")");
    return expr;
}

static struct expr *parse_operand(struct parser *parser)
{
    bool is_negated = false;
    struct expr *expr = NULL;
    double number = NAN;

    while (take(parser, "-"))
        is_negated = !is_negated;
    for (size_t i = 0; i < COUNT_OF(functions) && !expr; i++)
        if (take_word(parser, functions[i].name))
            expr = parse_call(parser, functions[i].kind);

    const char *after_number = expr ? NULL : text_after_double(parser->at, &number);
    if (!expr && take(parser, "(")) {
        expr = parse_choice(parser);
        expect(parser, take(parser, ")"), ")");
    } else if (!expr && take(parser, "#")) {
        expr = parse_name(parser, EXPR_CONSTANT);
    } else if (after_number && length_of_name(after_number) == 0) {
        parser->at = after_number;
        expr = ALLOC(struct expr, .kind = EXPR_NUMBER, .number = number);
    } else if (!expr) {
        expr = take_word(parser, "NaN") ? ALLOC(struct expr, .kind = EXPR_NUMBER, .number = NAN)
                                        : parse_name(parser, EXPR_NAME);
    }
    if (expr->kind == EXPR_NAME && take(parser, "(") && parser->error == 0) {
        parser->error =
            reason_set(parser->why, -EINVAL, "calls %s, which is no function that this program knows",
                       reason_quote(expr->name).text);
        parser->at = "";
    }
    return is_negated ? combine(parser, '-', ALLOC(struct expr, .kind = EXPR_NUMBER), expr, NULL) : expr;
}

static struct expr *parse_level(struct parser *parser, size_t level)
{
    if (level == COUNT_OF(operators))
        return parse_operand(parser);

    struct expr *expr = parse_level(parser, level + 1);
    for (char sign; (sign = take(parser, operators[level]));)
        expr = combine(parser, sign, expr, parse_level(parser, level + 1), NULL);
    return expr;
}

static struct expr *parse_choice(struct parser *parser)
{
    check_depth(parser, ++parser->nesting);

    struct expr *expr = parse_level(parser, 0);
    if (take_word(parser, "if")) {
        struct expr *condition = parse_level(parser, 0);

        expect(parser, take_word(parser, "else"), "else");
        expr = combine(parser, EXPR_IF, expr, condition, parse_choice(parser));
    }
    parser->nesting--;
    return expr;
}

int expr_parse(const char *text, struct expr **parsed, struct reason *why)
{
    struct parser parser = {.at = text, .why = why};

    *parsed = NULL;
    if (strnlen(text, EXPR_BYTE_LIMIT + 1) > EXPR_BYTE_LIMIT)
        return reason_set(why, -E2BIG, "has more than %d bytes", EXPR_BYTE_LIMIT);

    struct expr *expr = parse_choice(&parser);
    expect(&parser, !*parser.at, "an operator");
    if (parser.error < 0)
        expr_free(expr);
    else
        *parsed = expr;
    return parser.error;
}

static double apply(int kind, double a, double b)
{
    if (isnan(a) || isnan(b))
        return NAN;
    switch (kind) {
    case '|':
        return a != 0 || b != 0;
    case '^':
        return (a != 0) != (b != 0);
    case '&':
        return a != 0 && b != 0;
    case '<':
        return a < b;
    case '>':
        return a > b;
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '%':
        return fmod(trunc(a), trunc(b));
    case EXPR_MIN:
        return fmin(a, b);
    case EXPR_MAX:
        return fmax(a, b);
    default:
        return b != 0 ? a / b : kind == EXPR_RATIO ? 0 : NAN;
    }
}

double expr_evaluate(const struct expr *expr, double (*value_of)(void *context, const struct expr *named),
                     void *context)
{
    struct expr *const *operands = expr->operands;

    if (!operands[0])
        return expr->name ? value_of(context, expr) : expr->number;
    if (expr->kind == EXPR_IF) {
        const double condition = expr_evaluate(operands[1], value_of, context);

        if (!isnan(condition))
            return expr_evaluate(operands[condition != 0 ? 0 : 2], value_of, context);
        expr_evaluate(operands[0], value_of, context);
        expr_evaluate(operands[2], value_of, context);
        return NAN;
    }

    const double first = expr_evaluate(operands[0], value_of, context);
    return apply(expr->kind, first, expr_evaluate(operands[1], value_of, context));
}

void expr_list_names(const struct expr *expr, struct vec *names)
{
    if (expr->kind == EXPR_NAME)
        vec_append(names, expr->name);
    for (size_t i = 0; i < EXPR_OPERANDS && expr->operands[i]; i++)
        expr_list_names(expr->operands[i], names);
}
