/*
 * What a cgroup counts goes to its own target and to those of its ancestors. Each target passes its sum on to
 * the next one above, so the work does not grow with the depth.
 */
#pragma once

#include "target/bpf/bpf.h"

/* Reports what all cgroups have counted of the event, or of all for NULL. */
void rollup_read(struct bpf *bpf, const struct evsel *evsel);
/* After a cgroup or its target has come or gone. */
void rollup_forget(struct bpf *bpf);
