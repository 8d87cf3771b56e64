/* A weighted sum of events, as in 64 * a + 64 * b - c. It is a counter like any other. */
#pragma once

#include "events/event.h"

enum {
    /* The events that a sum names, and the counters that it takes on a CPU. */
    SUM_LIMIT = 32,
    SUM_BOX_LIMIT = 1024,
};

struct addend {
    double weight;
    const char *word;
    const struct event *event; /* for the caller to look up; it may have a refusal */
};

/* Whether one of the words is an operator. */
bool sum_has_operator(const struct vec *words);
/* Appends a struct addend, for the caller to free, for each event. One word is a sum too. */
int sum_parse(const struct vec *words, struct vec *addends, struct reason *why);
/* Returns -EINVAL if the events cannot be added up, and else -EOPNOTSUPP if one has a refusal. */
int sum_make(const struct vec *addends, const char *name, struct event **made, struct reason *why);
/* Adds the operands of `event`, which count only on those kinds of CPU, to those of a sum. */
void sum_add(struct event *sum, const struct event *event, double weight, uint32_t kinds);
/* As "64 * a - b", with the events' names. The caller frees it. */
char *sum_describe(const struct vec *addends);
