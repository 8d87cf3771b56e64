/* What the parts of a job are called in its tables and sentences. */
#pragma once

#include "cli/job/part.h"

/* Of the chosen ones among all that a machine has. Those of a pod go by their containers. */
void part_names_give(const struct vec *parts, const char *machine, bool are_of_pod);
