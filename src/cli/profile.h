/* Overflow records, added up by function. */
#pragma once

#include "cli/symbols.h"

/* Zeroed, it has no records. The caller sets the fields of the first part. */
struct profile {
    char *event;
    uint64_t period;
    double seconds;
    uint64_t lost;
    uint64_t throttles;
    struct vec notes; /* sentences, which it owns */

    struct symbols symbols;
    struct vec functions;
    void *by_place;
    uint64_t received;
    uint64_t idle;
    uint64_t unknown;
};

/* The PID is -1 if the record has none. */
void profile_add(struct profile *profile, pid_t pid, const char *command, uint64_t address);
/* Once, after the last record. */
void profile_print(struct profile *profile, size_t rows, bool as_json);
void profile_clear(struct profile *profile);
