/* The config's [start]. */
#pragma once

#include "pmda/agent.h"

/* Starts what can count here, and adds a problem for each entry that cannot. */
void start_counting(struct agent *agent);
/* Also saves the metric ids, logs the problems and makes the instance domains. */
void start_serving(struct agent *agent);
