/* Who may do what. A client is whoever pmcd says it is, and nobody until then. */
#pragma once

#include "config/grants.h"
#include "sample/threshold.h"

/* How far a client has read the records of one threshold. */
struct cursor {
    uint64_t serial;
    uint64_t next;
};

struct client {
    struct identity identity;
    bool has_role;
    enum role role;
    bool is_user; /* it may measure, and is no controller */
    uint64_t starts_none_until;
    bool follows_records;
    bool knows_names; /* it has listed some, or has been told to */
    struct cursor cursors[THRESHOLD_LIMIT];
    bool has_stored;
    struct reason error; /* of its last store */

    /* What it has stored to papi.client. */
    bool has_stored_as_user;
    struct vec events;
    struct vec targets;          /* words */
    struct vec thresholds;       /* events */
    const struct event *sampled; /* or NULL */
};

struct access {
    const struct vec *grants;
    struct table clients; /* by pmcd's context number */
    bool has_warned;      /* that a client of PCP's account could not be told from pmproxy */
    bool local;           /* the agent is loaded into its only client */
};

struct client *access_client(struct access *access, int context);
void access_note_attribute(struct access *access, int context, int attribute, const char *value);
/* pmcd gives the number to its next client at once. */
void access_forget(struct access *access, int context);
enum role access_role(struct access *access, int context);
/* After the grants have changed. */
void access_forget_roles(struct access *access);
void access_clear(struct access *access);
