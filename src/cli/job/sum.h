/* Adds up a job's parts on its nodes, one at a time, so that a part need not be kept. */
#pragma once

#include "cli/job/node.h"

struct sum {
    struct job_facts facts; /* first, so that tree_by_name() finds a job by its id */
    struct report report;
    struct report machines; /* the whole nodes' */
    size_t machine_count;

    struct vec spans;   /* of the parts */
    struct vec remarks; /* their notes */
    double weighted[ANSWER_COUNT];
    double weights[ANSWER_COUNT];
};

struct sum *sum_new(const char *id);
void sum_free(struct sum *sum);

/* Whether the part can be of this job. Two clusters have the same ids, but seldom for the same user. */
bool sum_fits(const struct sum *sum, const struct part *part);
/* Returns false, and adds nothing, for a part that it has from another pmlogger. */
bool sum_add(struct sum *sum, const struct node *node, const struct part *part);
void sum_add_machine(struct sum *sum, const struct node *node);
/* From its first start to its last end. */
struct window sum_span(const struct sum *sum);
/* Once all parts are added, and facts.may_lack_nodes is set. It leaves the sentence on what bounds it. */
void sum_finish(struct sum *sum);
