/* For an archive that has a cgroup's coverage only as a text. */
#pragma once

#include "cli/sample.h"

/* Takes in what a value of papi.attached.cgroup_measured says of the event. */
void measured_take(struct event_sample *sample, const char *event, const char *measured);
