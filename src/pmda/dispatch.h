/* Connects the agent to libpcp_pmda, as a daemon or as a DSO. */
#pragma once

#include "pmda/agent.h"

#define AGENT_NAME "hwpapi"

/* Returns negative if the agent cannot start. The other two come after it. */
int dispatch_start(pmdaInterface *dispatch, const char *config_path, bool is_daemon);
bool dispatch_can_use_bpf(void);
/* Answers pmcd, which must be connected, until it goes away. It reloads when the signalfd is readable. */
void dispatch_serve(pmdaInterface *dispatch, int signal_fd);

/* The entry point of pmda_papi.so. */
__PMDA_INIT_CALL void papi_init(pmdaInterface *dispatch);
