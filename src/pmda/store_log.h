/* One line in the log for each store: who, what, and the result. */
#pragma once

#include "config/grants.h"

/* Zeroed, it has logged nothing. */
struct allowance {
    uint64_t refilled_at; /* when all of its lines are available again */
    uint64_t left_out;
};

/* Anyone can cause these lines, so they are limited. */
struct store_log {
    struct allowance of_refusals, of_users;
};

/* `failure` is NULL for a store that succeeded. */
void store_log_write(const struct identity *who, const char *metric, const char *value, const char *failure);
/* The same for a client that may not store. Only a few of those get a line. */
void store_log_refusal(struct store_log *log, const struct identity *who, const char *metric,
                       const char *value);
/* As store_log_write(), for a client that may only measure. */
void store_log_of_user(struct store_log *log, const struct identity *who, const char *metric,
                       const char *value, const char *failure);
