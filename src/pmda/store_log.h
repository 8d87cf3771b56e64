/* One line in the log for each store: who, what, and the result. */
#pragma once

#include "config/grants.h"

/* Zeroed, it has logged nothing. */
struct store_log {
    uint64_t refilled_at; /* when the lines for clients with no right to store are all available again */
    uint64_t left_out;
};

/* `failure` is NULL for a store that succeeded. */
void store_log_write(const struct identity *who, const char *metric, const char *value, const char *failure);
/* The same for a client that may not store. Only a few of those get a line. */
void store_log_refusal(struct store_log *log, const struct identity *who, const char *metric,
                       const char *value);
