/* The machine that the counts are from, as far as perf's metrics need to know it: its tables and its
 * constants. */
#pragma once

#include "cli/metrics/library.h"
#include "cli/source.h"

struct constant {
    char *name; /* first, for the tree */
    struct metric *metric;
    double value;     /* or NAN */
    bool has_changed; /* within the window of an archive */
};

struct machine {
    char *model;
    struct library library;
    struct vec constants;
};

/* The model of the agent's CPU, which is safe in a path. The caller frees it. */
char *machine_fetch_model(void);
/* The caller frees it. */
char *machine_folder(const char *model);

/* Returns -ENOENT if there is no table for it. The caller closes it in any case. */
int machine_open(struct machine *machine, struct window window, struct reason *why);
void machine_close(struct machine *machine);

/* Of #name. These return NAN and why if it is not known. */
double machine_constant(const struct machine *machine, const char *name, struct reason *why);
/* Whether the CPU is the Arm core of that MIDR, or a later revision of it. */
double machine_is_cpu(const struct machine *machine, const char *id, struct reason *why);
