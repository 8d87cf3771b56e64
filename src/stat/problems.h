/* What is wanted and has no counters, for papi.control.problems. */
#pragma once

#include "stat/counters.h"

/* Appends a sentence, for the caller to free, for each of the first. */
void problems_list(struct counters *counters, struct vec *sentences);
