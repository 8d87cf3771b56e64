/* All the state of the agent. */
#pragma once

#include "catalog/catalog.h"
#include "counting/counters.h"
#include "pmda/access.h"
#include "pmda/config.h"
#include "pmda/idle.h"
#include "pmda/indoms.h"
#include "pmda/metrics.h"

struct agent {
    unsigned int domain;
    struct config config;
    struct list problems; /* sentences about the config, and about the start */
    struct access access;
    struct host *host;
    struct catalog *catalog;
    struct counters *counters;
    struct metrics *metrics;
    struct indoms indoms;
    struct idle idle;    /* of the daemon */
    pmdaNameSpace *tree; /* of the listed metrics; NULL until it is needed again */
    bool names_changed;  /* since clients were last told */
    char *config_path;
    char *help;          /* the last help text handed to libpcp_pmda, which does not free it */
    enum role role;      /* of the client whose fetch is being answered */
    struct reason error; /* papi.control.error */
};

/* Reads the config (the default one if the path is NULL) and the machine. Opens no counter, writes no file.
 */
int agent_open(struct agent **opened, unsigned int domain, const char *config_path, struct reason *why);
void agent_close(struct agent *agent);

/* Saves the metric ids, starts the config's events and logs the problems. */
void agent_start(struct agent *agent);
/* Adds the problems that agent_start() would meet, without counting. */
void agent_check(struct agent *agent);

/* Starts the events of a list, or none. */
int agent_enable(struct agent *agent, const char *text, struct reason *why);
/* For events that a permitted client has used: saves their ids, and lists those that are on. */
void agent_publish(struct agent *agent, const struct list *events);
