/* All the state of the agent. */
#pragma once

#include "config/config.h"
#include "events/catalog.h"
#include "pmda/access.h"
#include "pmda/indoms.h"
#include "pmda/metrics.h"
#include "pmda/remember.h"
#include "pmda/start.h"
#include "pmda/store_log.h"
#include "pmda/user_time.h"
#include "stat/collector.h"

/* Of the labels of one answer. */
struct labelling {
    size_t next; /* of the selected instances */
    size_t long_name_bytes;
};

struct agent {
    unsigned int domain;
    uint64_t started_at;     /* when [start] and what was stored were first applied, or 0 */
    const char *config_path; /* as given with -c, or NULL */
    struct config config;
    struct start start;
    struct vec problems;         /* sentences about the config and the start */
    struct vec lasting_problems; /* copies of those that a reload cannot mend */
    size_t logged_problems;
    struct remember remember;
    struct store_log store_log;
    struct user_times users;
    struct access access;
    struct host *host;
    struct catalog *catalog;
    uint32_t tables_stamp; /* of the imported tables, when the definitions were resolved */
    struct collector *collector;
    struct metrics *metrics;
    struct indoms indoms;
    pmdaNameSpace *tree;          /* of the listed metrics; NULL until it is needed again */
    pmdaNameSpace *coverage_tree; /* the same */
    uint64_t coverage_version;    /* of the collector, when that was made */
    bool serves;                  /* false in a trial, which saves nothing */
    bool is_daemon;               /* and so has time between requests */
    bool names_changed;           /* since clients were last told */
    char *help;                   /* the last help text handed to libpcp_pmda, which does not free it */
    struct client *client;        /* whose request is being answered */
    pmdaResult *result;           /* of the last fetch; libpcp frees only its values */
    struct labelling labelling;
    struct vec record_arrays; /* of the fetch that is being answered */
    struct reason error;      /* papi.control.error, for a client that has not stored */
};

/* Reads the config (the default one for a NULL path) and the machine. Opens no counter and writes no file. */
int agent_open(struct agent **opened, unsigned int domain, const char *config_path, struct reason *why);
void agent_close(struct agent *agent);

/* Reads the agent's config file into `config`, which the caller clears. */
void agent_read_config(const struct agent *agent, struct config *config, struct vec *problems);
/* Adds a problem for each definition that is its author's to mend. */
void agent_report_definitions(struct agent *agent);
/* With the portable counters and the imported tables, and no definitions yet. */
struct catalog *agent_new_catalog(const struct agent *agent, struct vec *warnings, struct vec *problems);
/* Gives their new meaning to the events whose rows in the imported tables have changed. */
void agent_take_tables(struct agent *agent);
/* Applies the config file again, wholly or not at all. */
int agent_reload(struct agent *agent, struct reason *why);

/* pmdapapi --check: tries the config on this machine and prints the outcome. Returns the exit status. */
int check_config(unsigned int domain, const char *config_path);

/* Takes the client as the one whose request is being answered. */
enum role agent_meet_client(struct agent *agent, int context);

/* These apply all or none. What `is_stored` is remembered. A text is a list as users type it. */
int agent_enable(struct agent *agent, const char *text, bool is_stored, struct reason *why);
int agent_enable_selection(struct agent *agent, const struct selection *selection, bool is_stored,
                           struct reason *why);
int agent_set_thresholds(struct agent *agent, const struct vec *events, const uint64_t *periods,
                         bool is_stored, struct reason *why);

/* Makes the events last, as those that a store names must. A user leaves room for controllers. */
int agent_keep(struct agent *agent, const struct vec *events, bool for_user, struct reason *why);
/* For kept events that a permitted client has used: saves their ids, and lists those that are on. */
void agent_publish(struct agent *agent, const struct vec *events);
/* After the listed events have changed. */
void agent_note_new_names(struct agent *agent);
/* Logs the problems and the ends of holds that are new, and remembers what has ended. */
void agent_take_changes(struct agent *agent);
