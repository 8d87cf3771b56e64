/* Connects the agent to libpcp_pmda, as a daemon or as a DSO. */
#pragma once

#include "pmda/agent.h"

#define AGENT_NAME "hwpapi"

/* Answers pmcd, which must be connected, until it goes away. Returns negative if the agent cannot start. */
int dispatch_serve(pmdaInterface *dispatch, const char *config_path);

/* The entry point of pmda_papi.so. */
__PMDA_INIT_CALL void papi_init(pmdaInterface *dispatch);
