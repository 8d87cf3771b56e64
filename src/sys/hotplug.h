/* News of CPUs whose counters have stopped for good: they have been offline, or the machine was suspended. */
#pragma once

#include "sys/cpu_list.h"

/* A descriptor for the kernel's announcements of CPUs, to poll and close, or -1. */
int hotplug_open(void);
/* Takes all waiting announcements, and gives the CPUs that they may concern. */
void hotplug_drain(int fd, struct cpu_list *cpus);

/* A descriptor, or -1, that is readable once the machine has resumed or its clock was set. */
int hotplug_open_resume_alarm(void);
/* Whether it has been suspended since the last call, which nothing announces. *suspended is 0 at first. */
bool hotplug_was_suspended(uint64_t *suspended);
