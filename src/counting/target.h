/* One attached process or cgroup. When it ends it closes its counters and keeps only their totals. */
#pragma once

#include "counting/common.h"

enum target_kind {
    TARGET_PROCESS,
    TARGET_CGROUP,
};

struct target {
    enum target_kind kind;
    int id;     /* the PID, or a hash of the cgroup's name */
    char *name; /* the command or the path, escaped */
    int fd;     /* its pidfd or folder, or -1 once it has ended */
    uint64_t ended_at;
    bool detached; /* and so not shown; its totals wait in case it comes back */

    struct common *common;
    struct family *family;
    struct fleet *fleet;
    struct vec finals; /* by slot */
};

/* It starts as one that has ended. */
struct target *target_new(struct common *common, enum target_kind kind, int id, const char *name);
void target_free(struct target *target);

/* Takes over the descriptor. Its totals go on from where they were. */
void target_start(struct target *target, int fd);
void target_end(struct target *target);
bool target_is_live(const struct target *target);
/* Whether the process or cgroup of a live target is gone. */
bool target_is_gone(const struct target *target);

int target_sync(struct target *target, struct reason *why);
void target_zero(struct target *target);

/* False if there is no true value to give. */
bool target_value(struct target *target, const struct order *order, uint64_t *value);
/* "counting", "paused", that it has ended, or what is wrong with the first event that has no value. */
void target_describe(struct target *target, struct reason *words);
