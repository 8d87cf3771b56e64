/* The sentence on how evenly a job's nodes are loaded. */
#pragma once

#include "cli/job/facts.h"

/* Of the reports of two or more parts. The caller frees it. */
char *imbalance_describe(const struct vec *parts);
