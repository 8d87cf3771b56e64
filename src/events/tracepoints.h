/* The kernel's tracepoints, from tracefs. libpfm4 finds them only through debugfs, and only all at once. */
#pragma once

#include "events/event.h"

/*
 * Makes the event of a name such as perf.sched__sched_switch, in any letter case. Returns -ENOENT if there is
 * no such tracepoint, and -EOPNOTSUPP and why if the agent cannot look.
 */
int tracepoints_find(const struct host *host, const char *name, struct event **found, struct reason *why);
