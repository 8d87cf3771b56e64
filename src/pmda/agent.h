/* All the state of the agent. */
#pragma once

#include "config/config.h"
#include "events/catalog.h"
#include "pmda/access.h"
#include "pmda/indoms.h"
#include "pmda/metrics.h"
#include "stat/counters.h"

struct fetched {
    const struct fixed_metric *fixed; /* or else `metric` */
    struct metric metric;
    int error;
    bool has_values;
};

struct agent {
    unsigned int domain;
    struct config config;
    struct vec problems; /* sentences about the config and the start */
    struct access access;
    struct host *host;
    struct catalog *catalog;
    struct counters *counters;
    struct metrics *metrics;
    struct indoms indoms;
    pmdaNameSpace *tree;      /* of the listed metrics; NULL until it is needed again */
    bool serves;              /* false in a trial, which saves nothing */
    bool names_changed;       /* since clients were last told */
    char *help;               /* the last help text handed to libpcp_pmda, which does not free it */
    struct client *client;    /* whose fetch is being answered, or NULL */
    struct fetched fetched;   /* the metric that it has come to */
    struct vec record_arrays; /* handed to libpcp_pmda in the last fetch */
    struct reason error;      /* papi.control.error */
};

/* Reads the config (the default one for a NULL path) and the machine. Opens no counter and writes no file. */
int agent_open(struct agent **opened, unsigned int domain, const char *config_path, struct reason *why);
void agent_close(struct agent *agent);

/* The config's [start]: starts what can count here, and adds a problem for each entry that cannot. */
void start_counting(struct agent *agent);
/* Also saves the metric ids, logs the problems and makes the instance domains. */
void start_serving(struct agent *agent);
/* pmdapapi --check: tries the config on this machine and prints the outcome. Returns the exit status. */
int check_config(unsigned int domain, const char *config_path);

/* Takes a list as users type it, and applies all of it or none. */
int agent_enable(struct agent *agent, const char *text, struct reason *why);

/* Makes the events last, as those that a controller's store names must. */
int agent_keep(struct agent *agent, const struct vec *events, struct reason *why);
/* For kept events that a permitted client has used: saves their ids, and lists those that are on. */
void agent_publish(struct agent *agent, const struct vec *events);
