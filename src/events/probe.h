/* Only a real open tells whether an event counts: PAPI approves presets on a machine with no PMU. */
#pragma once

#include "events/event.h"

/* Finds out from the kernel where the event counts and what must lead it, or else sets its `refusal`. */
void probe_event(struct event *event, const struct host *host);
