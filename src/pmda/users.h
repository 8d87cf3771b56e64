/* What a client that may only measure is allowed to turn on for itself. Each check is for the request's
 * client. */
#pragma once

#include "pmda/agent.h"

int users_check_connections(const struct agent *agent, struct reason *why);
int users_check_events(const struct agent *agent, const struct selection *selection, struct reason *why);
int users_check_words(const struct agent *agent, const struct vec *words, struct reason *why);
/* Once they are attached: whether all that a word counts is the user's. */
int users_check_target(const struct agent *agent, const char *word, struct reason *why);
/* Whether the user may take records of the event, in user mode. */
int users_check_sampled(const struct event *event, struct reason *why);
/* The same of a process or a thread, which is -1 for a cgroup or the machine. */
int users_check_task(const struct agent *agent, pid_t id, struct reason *why);
