/* The agent's part of util/sampler.h, for the client whose request is being answered. */
#pragma once

#include "pmda/agent.h"

/* The store and the fetch of papi.client.sampler. */
int client_sampler_choose(struct agent *agent, const char *text, struct reason *why);
char *client_sampler_describe(const struct agent *agent);
/* Once the client has chosen. */
enum state_code client_sampler_state(const struct agent *agent, struct reason *words);
/* The store to papi.client.borrow. */
int client_sampler_lend(const struct agent *agent, const char *text, struct reason *why);
