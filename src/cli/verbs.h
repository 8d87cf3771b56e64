/* The verbs of pcp-papi. Each runs once the source of metrics is open, and returns the exit status. */
#pragma once

#include "cli/output.h"
#include "cli/source.h"
#include "cli/target.h"

struct command {
    const char *verb;
    struct vec words;   /* what follows the verb and the options */
    struct vec program; /* for hot, what follows -- */
    struct target target;
    char *events;  /* the lists of all -e, or NULL */
    char *metrics; /* the same for -M */
    const char *output_path;
    const char *user;
    const char *sort;
    bool json;
    bool cgroups;
    bool threads;
    bool calls;
    bool folded;
    uint32_t stack_bytes;
    double print_interval; /* seconds, or 0 */
    uint64_t period;       /* or 0 */
    uint32_t count;        /* of rows or of repeats, or 0 */
    uint32_t samples;      /* or 0 */
    double interval;       /* seconds, or 0 */
    struct window window;
};

int verb_list(const struct command *command);
int verb_status(const struct command *command);
/* For each verb that has the name of a metric in papi.control. */
int verb_control(const struct command *command);
int verb_stat(const struct command *command);
int verb_top(const struct command *command);
int verb_job(const struct command *command);
int verb_jobs(const struct command *command);
int verb_hot(const struct command *command);
int verb_import(const struct command *command);
/* This one opens no source. */
int verb_diff(const struct command *command);

/* These exit for options that do not go together, before the source is opened. */
void check_control(const struct command *command);
void check_stat(const struct command *command);
void check_top(const struct command *command);
void check_jobs(const struct command *command);
void check_hot(const struct command *command);
