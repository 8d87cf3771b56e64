/* papi.control.*, for the table in fixed.c. pmstore fetches first, so each of them always has a value. */
#pragma once

#include "pmda/agent.h"

int control_fetch_empty(struct agent *agent, unsigned int instance, pmAtomValue *value);
int control_fetch_enable(struct agent *agent, unsigned int instance, pmAtomValue *value);
int control_fetch_status(struct agent *agent, unsigned int instance, pmAtomValue *value);
int control_fetch_auto_enable(struct agent *agent, unsigned int instance, pmAtomValue *value);
int control_fetch_multiplex(struct agent *agent, unsigned int instance, pmAtomValue *value);
int control_fetch_error(struct agent *agent, unsigned int instance, pmAtomValue *value);
int control_fetch_pause(struct agent *agent, unsigned int instance, pmAtomValue *value);
int control_fetch_problem(struct agent *agent, unsigned int instance, pmAtomValue *value);

int control_store_enable(struct agent *agent, const pmAtomValue *value, struct reason *why);
int control_store_reset(struct agent *agent, const pmAtomValue *value, struct reason *why);
int control_store_disable(struct agent *agent, const pmAtomValue *value, struct reason *why);
int control_store_auto_enable(struct agent *agent, const pmAtomValue *value, struct reason *why);
int control_store_multiplex(struct agent *agent, const pmAtomValue *value, struct reason *why);
int control_store_pause(struct agent *agent, const pmAtomValue *value, struct reason *why);
