#pragma once

#include "util/util.h"

/* A process's command as the agent spells it, or NULL if it has gone. The caller frees it. */
static inline char *command_name_of(pid_t pid)
{
    char command[64];

    if (file_read(command, sizeof(command), "/proc/%d/comm", pid) < 0)
        return NULL;
    command[MAX(strlen(command), 1) - 1] = '\0';
    return escape_text(command, " ,");
}
