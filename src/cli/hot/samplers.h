/* The samplers of one event for a target. They are this program's descriptors, so they end when it does. */
#pragma once

#include "cli/hot/rings.h"
#include "cli/target.h"
#include "util/sampler.h"

/* Zeroed, it has none. */
struct samplers {
    char *description; /* as papi.client.sampler has it */
    char *event;
    uint64_t least_period;
    struct vec counters;
    size_t cpu_count;
    struct sampler_plan plan; /* for the caller to set before they are opened */

    struct vec rings;
    struct vec open; /* of each descriptor */
    int socket;      /* for those that the agent opens, or 0 while the kernel has refused none */
};

/* A refusal gives the agent's sentence. */
int samplers_choose(struct samplers *samplers, const char *event, struct reason *why);
/* They are stopped. For a process or a command, it appends the PID of each process that it has found. */
int samplers_open(struct samplers *samplers, const struct target *target, pid_t pid, struct vec *pids,
                  struct reason *why);
void samplers_enable(const struct samplers *samplers, bool is_on);
/* How often the event has happened for the target, or NAN if the records could not have all of that. */
double samplers_count(const struct samplers *samplers);
void samplers_close(struct samplers *samplers);
