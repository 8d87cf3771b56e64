/* For archives that have a target's state and coverage only as texts. Nothing else takes a text apart. */
#pragma once

#include "cli/totals.h"

/* It tells only whether the target has ended, and whether it is in trouble. */
enum state_code texts_to_code(const char *state);
/* Takes in a value of papi.attached.cgroup_measured. */
void texts_take_measured(struct totals *totals, const char *measured);
