/*
 * The file that keeps what was stored across a restart of the agent. After a line with its format and one
 * with the kernel's id of this boot, each line is KIND NAME NUMBER NUMBER.
 */
#pragma once

#include "util/util.h"

/* With what the two numbers are. */
enum state_kind {
    STATE_SETTING,   /* its value, and the config's when it was stored */
    STATE_HOLD,      /* its process's start time, and until when it waits for a cgroup */
    STATE_EVENT,     /* its group and its braces, from 1, or 0 for none */
    STATE_TARGET,    /* its process's start time */
    STATE_THRESHOLD, /* its period */
    STATE_BEGAN,     /* when the hold of that name began */
    STATE_KIND_COUNT,
};

struct state_entry {
    int line;
    enum state_kind kind;
    uint64_t numbers[2];
    char name[];
};

void state_file_print(FILE *out, enum state_kind kind, const char *name, uint64_t first, uint64_t second);
/* Replaces the file with these lines in one step, or removes it if there are none. */
int state_file_write(const char *path, const char *lines, struct reason *why);
/*
 * For when that fails: takes out of the file what these lines no longer have. It needs no room, as it writes
 * in place.
 */
int state_file_strike(const char *path, const char *lines, struct reason *why);

/* Both append entries, and a sentence for each fault. A file of an earlier boot has no entries. */
void state_file_parse(const char *path, char *text, struct vec *entries, struct vec *problems);
void state_file_read(const char *path, struct vec *entries, struct vec *problems);
