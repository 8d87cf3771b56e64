/*
 * Stores to papi.client: events, targets and thresholds that last while their client is connected. What
 * another client, a store to papi.control or the config also wants, stays.
 */
#pragma once

#include "pmda/agent.h"

int client_enable(struct agent *agent, struct client *client, const char *text, struct reason *why);
int client_attach(struct agent *agent, struct client *client, const char *text, struct reason *why);
/* An event that has a threshold keeps it, and a period that is too short is raised. */
int client_set_thresholds(struct agent *agent, struct client *client, const struct vec *events,
                          const uint64_t *periods, struct reason *why);
bool client_has_event(const struct agent *agent, const struct client *client, const struct event *event);
/* Undoes them all. */
void client_end(struct agent *agent, struct client *client);
/* The same for each client that may no longer measure. */
void client_end_former_users(struct agent *agent);
