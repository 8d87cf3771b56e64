/* Attributes with BPF programs, which share out the machine's own counters. They are loaded on demand. */
#pragma once

#include "target/targets.h"

struct attribution *bpf_attribution_new(struct targets *targets);
/* Before prepare(). Returns -EOPNOTSUPP if this kernel, user or build can never load them. */
int bpf_attribution_load(struct attribution *attribution, struct reason *why);
/* Once they have been loaded: whether the kernel gives them no running times. */
bool bpf_attribution_needs_clocks(const struct attribution *attribution);
