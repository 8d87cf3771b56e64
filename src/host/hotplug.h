/* The kernel's announcements of CPUs that come and go. */
#pragma once

#include <stdbool.h>

/* A descriptor to poll and close, or -1. */
int hotplug_open(void);
/* Takes all waiting announcements, and tells whether one may concern a CPU. */
bool hotplug_drain(int fd);
