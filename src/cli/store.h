/* Stores to the agent. */
#pragma once

#include "cli/source.h"

/* A refusal gives the agent's sentence. It is PM_ERR_PERMISSION for a client that may not control. */
int store_try(const char *name, const char *text, struct reason *why);
void store_or_fail(const char *name, const char *text);
