/* papi.control.attach, papi.control.detach and papi.attached.*, for the table in fixed.c. */
#pragma once

#include "pmda/agent.h"

int attached_fetch_list(struct agent *agent, unsigned int instance, pmAtomValue *value);
int attached_fetch_process(struct agent *agent, unsigned int instance, pmAtomValue *value);
int attached_fetch_cgroup(struct agent *agent, unsigned int instance, pmAtomValue *value);
int attached_fetch_missed(struct agent *agent, unsigned int instance, pmAtomValue *value);

int attached_store_attach(struct agent *agent, const pmAtomValue *value, struct reason *why);
int attached_store_detach(struct agent *agent, const pmAtomValue *value, struct reason *why);
