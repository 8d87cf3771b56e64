/* What a fetch does before it reads: a controller's starts the events that are off, on a lease. */
#pragma once

#include "pmda/agent.h"

/* For a reader or controller. Returns why the events that are off did not start, or 0. */
int lease_for_fetch(struct agent *agent, struct client *client, int count, const pmID *pmids);
