/* Keeps what was stored across a restart of the daemon. */
#pragma once

#include "util/util.h"

struct agent;

/* Zeroed, it uses no file. */
struct remember {
    char *path;
    char *saved;   /* the lines that the file has, or NULL if that is not known */
    char *trouble; /* why the last save failed, or NULL */
    uint64_t retry_at;
    uint64_t signature; /* of what can end with no store, as of the last save */
};

/* After a store or a reload. It writes only if something has changed. */
void remember_save(struct agent *agent);
/* Between requests: saves if a process or a hold has ended, or the last save failed. */
void remember_follow(struct agent *agent);
void remember_clear(struct remember *remember);
