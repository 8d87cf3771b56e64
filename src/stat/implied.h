/*
 * Enabling cycles turns TOT_CYC on too, on the same counter, so that the derived metrics have their operands.
 * Such an implied event has its own totals, and is in no list of what is on.
 */
#pragma once

#include "stat/collector.h"

/* Appends the evsels that those of a store imply, unless they are on already, and what implies each. */
void implied_append(struct collector *collector, struct vec *evsels, struct vec *causes);
/* After a disable: turns off those that nothing implies any more. */
void implied_drop(struct collector *collector);
