/* The parts of the verb top. top.c turns two samples into rows. */
#pragma once

#include <sys/ioctl.h>

#include "cli/state.h"
#include "cli/verbs.h"

enum {
    COLUMN_LIMIT = 8
};

struct top {
    const struct command *command;
    const char *scope;
    struct vec events;  /* the names of the columns; the first sorts */
    struct vec metrics; /* theirs, and then the next, which may be NULL */
    struct metric *instructions;
    struct metric *cycles;
    struct state_metrics state;
    struct reason no_ipc;
};

struct row {
    const struct instance *instance;
    double rates[COLUMN_LIMIT]; /* a second */
    double ipc;
};

/* Chooses the metrics, and has the agent count them if this client may. */
void top_choose_metrics(struct top *top);

/* `trouble` may be NULL. A window of 0 columns cuts no line. */
void top_print_table(const struct top *top, const struct vec *rows, const char *trouble, time_t time,
                     struct winsize window);
void top_print_json(const struct top *top, const struct vec *rows, const char *trouble, double time);
