/*
 * A process that starts each run of a repeated command, and sleeps in between. The runs count as its
 * descendants, so the agent attaches only once. They are this program's children all the same.
 */
#pragma once

#include "cli/child.h"

struct launcher {
    pid_t pid; /* or 0 */
    int socket;
};

/* It ends with this program, however that ends. */
void launcher_start(struct launcher *launcher, const struct vec *words);
/* As child_start(). */
bool launcher_start_child(const struct launcher *launcher, struct child *child);
void launcher_stop(const struct launcher *launcher);
