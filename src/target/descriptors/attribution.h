/* Attributes with counters of each target's own: on each CPU for a cgroup, and on each thread for a process.
 */
#pragma once

#include "target/targets.h"

struct attribution *descriptors_attribution_new(struct targets *targets);
