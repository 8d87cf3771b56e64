/* What the daemon does between requests. With no counter open and no lease it only sleeps. */
#pragma once

#include "pmda/agent.h"

struct idle {
    int request_fd;
    int signal_fd; /* readable at SIGHUP */
    /* These are -1 unless counters are running. */
    int hotplug_fd;
    int resume_fd;
};

void idle_until_request(struct idle *idle, struct agent *agent);
