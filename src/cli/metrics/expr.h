/* A formula in the syntax of perf's metrics. */
#pragma once

#include "util/util.h"

/* The longest in perf's tables has about 2,000 bytes. */
enum {
    EXPR_BYTE_LIMIT = 65536,
    EXPR_DEPTH_LIMIT = 256,
    EXPR_OPERANDS = 3,
};

/* The operators of one character are that character. */
enum expr_kind {
    EXPR_NUMBER = 256,
    /* These have a name, and the caller knows their values. */
    EXPR_NAME, /* of an event or a metric */
    EXPR_CONSTANT,
    EXPR_HAS_EVENT,
    EXPR_SOURCE_COUNT,
    EXPR_IS_CPU,
    /* These have operands. */
    EXPR_MIN,
    EXPR_MAX,
    EXPR_RATIO,
    EXPR_IF, /* the value, the condition, and the other value */
};

struct expr {
    int kind;
    unsigned int depth;
    double number;
    char *name; /* with / for @, no backslashes and no #; or NULL */
    struct expr *operands[EXPR_OPERANDS];
};

/* Returns -E2BIG past a limit, and -EINVAL for bad syntax. */
int expr_parse(const char *text, struct expr **parsed, struct reason *why);
void expr_free(struct expr *expr);

/*
 * It asks for the value of each part that has a name, but for those that a condition with a value rules out.
 * A value that is not known is NAN, and so is a quotient by 0, and all that depends on either.
 */
double expr_evaluate(const struct expr *expr, double (*value_of)(void *context, const struct expr *named),
                     void *context);
/* Appends all the names of events and metrics that it takes values of, whatever the conditions. */
void expr_list_names(const struct expr *expr, struct vec *names);
