/* Keeps what was stored across a restart of the daemon. */
#pragma once

#include "util/util.h"

struct agent;

/* Zeroed, it uses no file. */
struct remember {
    char *path;
    char *lines;   /* of the last save, or NULL */
    char *trouble; /* why the last save failed, or NULL */
    uint64_t retry_at;
    uint64_t signature; /* of what can end with no store, as of the last save */
};

/*
 * After a store or a reload. It writes only if something has changed. Returns an error only if a restart
 * would bring back what has been taken away.
 */
int remember_save(struct agent *agent, struct reason *undone);
/* Between requests: saves if a process or a hold has ended, or the last save failed. */
void remember_follow(struct agent *agent);
void remember_clear(struct remember *remember);
