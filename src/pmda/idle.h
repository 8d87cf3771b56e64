/* What the daemon does between requests. With no counter open and no lease it only sleeps. */
#pragma once

#include "counting/counters.h"

struct idle {
    struct host *host;
    int request_fd;
    int hotplug_fd; /* -1 unless counters are running */
};

void idle_until_request(struct idle *idle, struct counters *counters);
