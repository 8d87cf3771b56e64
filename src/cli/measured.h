/* For an archive that has a cgroup's coverage only as a text. */
#pragma once

#include "cli/totals.h"

/* Takes in a value of papi.attached.cgroup_measured. */
void measured_take(struct totals *totals, const char *measured);
