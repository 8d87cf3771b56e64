/* Attributes with each target's own counters: on each CPU for a cgroup, and each thread for a process. */
#pragma once

#include "target/targets.h"

struct attribution *descriptors_attribution_new(struct targets *targets);
