/* The kernel's announcements of CPUs that come and go. */
#pragma once

#include "sys/cpu_list.h"

/* A descriptor to poll and close, or -1. */
int hotplug_open(void);
/* Takes all waiting announcements, and gives the CPUs that they may concern. */
void hotplug_drain(int fd, struct cpu_list *cpus);
