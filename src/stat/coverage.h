/* How much of a target's life its totals cover. Call reconcile_begin_request() first. */
#pragma once

#include "stat/collector.h"

/* As "late,TOT_INS=50/100,TOT_CYC=70/70:partial"; the help text has the format. The caller frees it. */
char *coverage_describe(struct collector *collector, struct target *target);
