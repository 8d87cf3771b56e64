/* Which cgroup a word of the user's stands for. */
#pragma once

#include "cli/query.h"

struct job_name {
    const char *word; /* an id, a SLUID or a path */
    char *path;       /* once it is found */
    bool has_sluids;  /* some jobs go by those */
};

/* Its instance id in that result, or -1. Ids come and go, so this is for each sample. */
int job_name_find(struct job_name *name, const struct query *query, const pmResult *result);
/* Says why it was not found, and exits. */
void job_name_fail(const struct job_name *name, const struct query *query, struct window window)
    __attribute__((noreturn));
