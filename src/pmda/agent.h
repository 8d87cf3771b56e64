/* All the state of the agent. */
#pragma once

#include "config/config.h"
#include "events/catalog.h"
#include "pmda/access.h"
#include "pmda/attachments.h"
#include "pmda/indoms.h"
#include "pmda/metrics.h"
#include "pmda/remember.h"
#include "pmda/store_log.h"
#include "stat/collector.h"

struct fetched {
    const struct fixed_metric *fixed; /* or else `metric` */
    struct metric metric;
    int error;
    bool has_values;
};

struct agent {
    unsigned int domain;
    const char *config_path; /* as given with -c, or NULL */
    struct config config;
    size_t started_lines;        /* how many of [start] have been applied */
    struct vec problems;         /* sentences about the config and the start */
    struct vec lasting_problems; /* copies of those that a reload cannot mend */
    size_t logged_problems;
    struct attachments attachments;
    struct remember remember;
    struct store_log store_log;
    struct access access;
    struct host *host;
    struct catalog *catalog;
    struct collector *collector;
    struct metrics *metrics;
    struct indoms indoms;
    pmdaNameSpace *tree;      /* of the listed metrics; NULL until it is needed again */
    bool serves;              /* false in a trial, which saves nothing */
    bool is_daemon;           /* and so has time between requests */
    bool names_changed;       /* since clients were last told */
    char *help;               /* the last help text handed to libpcp_pmda, which does not free it */
    struct client *client;    /* whose fetch is being answered, or NULL */
    struct fetched fetched;   /* the metric that it has come to */
    struct vec record_arrays; /* handed to libpcp_pmda in the last fetch */
    struct reason error;      /* papi.control.error, for a client that has not stored */
};

/* Reads the config (the default one for a NULL path) and the machine. Opens no counter and writes no file. */
int agent_open(struct agent **opened, unsigned int domain, const char *config_path, struct reason *why);
void agent_close(struct agent *agent);

/* Reads the agent's config file into `config`, which the caller clears. */
void agent_read_config(const struct agent *agent, struct config *config, struct vec *problems);
/* Adds a problem for each definition that is its author's to mend. */
void agent_report_definitions(struct agent *agent);
/* Applies the config file again, wholly or not at all. */
int agent_reload(struct agent *agent, struct reason *why);

/*
 * Applies the lines of [start] that are left, until that time. It starts what can count here, and adds a
 * problem for each entry that cannot. Returns whether any are still left.
 */
bool start_counting(struct agent *agent, uint64_t until);
/* Also restores what the daemon remembers, saves the metric ids and makes the instance domains. */
void start_serving(struct agent *agent, bool is_daemon);
/* After a reload. The daemon goes on between requests with what does not fit this one. */
void start_again(struct agent *agent);
/* pmdapapi --check: tries the config on this machine and prints the outcome. Returns the exit status. */
int check_config(unsigned int domain, const char *config_path);

enum attach_cause {
    ATTACH_STORED, /* a path must exist */
    ATTACH_RESTORED,
    ATTACH_CONFIGURED, /* it is not remembered */
};

/* These apply all or none. What `is_stored` is remembered. A text is a list as users type it. */
int agent_enable(struct agent *agent, const char *text, bool is_stored, struct reason *why);
int agent_enable_selection(struct agent *agent, const struct selection *selection, bool is_stored,
                           struct reason *why);
int agent_attach(struct agent *agent, const char *text, enum attach_cause cause, struct reason *why);
int agent_set_thresholds(struct agent *agent, const struct vec *events, const uint64_t *periods,
                         bool is_stored, struct reason *why);

/* Makes the events last, as those that a controller's store names must. */
int agent_keep(struct agent *agent, const struct vec *events, struct reason *why);
/* For kept events that a permitted client has used: saves their ids, and lists those that are on. */
void agent_publish(struct agent *agent, const struct vec *events);
/* After the listed events have changed. */
void agent_note_new_names(struct agent *agent);
/* Logs the problems and the ends of holds that are new, and remembers what has ended. */
void agent_take_changes(struct agent *agent);
