/* Which cgroup a word of the user's stands for. */
#pragma once

#include "cli/query.h"

struct job_name {
    const char *word; /* an id, a SLUID, a path, or NAMESPACE/POD with or without /CONTAINER */
    char *job;        /* the id in it, or NULL */
    char *step;       /* the folder of the step in it, or NULL */
    bool is_of_pod;
    bool has_sluids; /* some jobs go by those */
};

/* Exits for a word that no node knows a job by. */
void job_name_open(struct job_name *name, const char *word);
void job_name_close(struct job_name *name);
/* `id` is the cgroup's as a job, or NULL. */
bool job_name_matches(struct job_name *name, const char *path, const char *id);
/* The time of those of a host's archives that may have it, or NAN. */
struct window job_name_span(struct job_name *name, const struct history *history);
/* Says why it was not found, and exits. */
void job_name_fail(const struct job_name *name, struct window window) __attribute__((noreturn));
