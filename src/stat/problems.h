/* What is wanted and has no counters, for papi.control.problems. */
#pragma once

#include "stat/collector.h"

/* Appends a sentence, for the caller to free, for each of the first. */
void problems_list(struct collector *collector, struct vec *sentences);
