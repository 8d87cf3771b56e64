/* Who may do what. A client is whoever pmcd says it is, and nobody until then. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "counting/counters.h"
#include "util/reason.h"
#include "util/vec.h"

/* Each may do all that the ones before it may. */
enum role {
    ROLE_ANYONE,
    ROLE_READER,
    ROLE_CONTROLLER,
};

/* How far a client has read the records of one threshold. */
struct cursor {
    uint64_t serial;
    uint64_t next;
};

struct client {
    bool has_uid;
    bool has_gid;
    uint32_t uid;
    uint32_t gid;
    bool has_role;
    enum role role;
    uint64_t surveying_until;
    bool follows_records;
    struct cursor cursors[COUNTERS_THRESHOLD_LIMIT];
};

/* Zeroed, it lets only root in. */
struct access {
    struct vec grants;
    struct vec clients; /* by pmcd's context number */
    bool local;         /* the agent is loaded into its only client */
};

/* `who` is a user, @group or, for readers, "all". */
int access_grant(struct access *access, const char *who, enum role role, struct reason *why);
/* One line for each grant. */
void access_print(const struct access *access, FILE *out);
void access_clear(struct access *access);

struct client *access_client(struct access *access, int context);
void access_note_attribute(struct access *access, int context, int attribute, const char *value);
/* pmcd gives the number to its next client at once. */
void access_forget(struct access *access, int context);
enum role access_role(struct access *access, int context);
