/* One record for every so many of an event. It has counters of its own, so totals do not change. */
#pragma once

#include "backend/backend.h"
#include "sys/threads.h"

enum {
    THRESHOLD_LIMIT = 16,
    /* The latest records that a threshold holds for its clients. */
    THRESHOLD_BACKLOG = 16384,
};

struct overflow_record {
    uint64_t time; /* of the monotonic clock */
    uint64_t address;
    pid_t pid; /* -1 if it has none that the agent can see */
    int cpu;
    char command[COMMAND_SIZE]; /* empty if the process was gone too soon */
};

struct threshold {
    const struct event *event;
    uint64_t period;
    uint64_t serial; /* no other threshold has had it */
    struct sets sets;

    uint64_t taken;      /* records so far */
    struct table chunks; /* of the backlog */
    uint64_t lost;       /* records that did not fit the kernel's buffer */
    uint64_t throttles;  /* by the kernel or by the agent */

    uint64_t second_ends_at; /* if it is throttled, drain it then */
    uint64_t in_this_second;
    bool throttled;

    bool is_stored; /* to papi.control.overflow; or else it lasts only while clients want it */
    bool sees_all_pids;
    bool has_own_proc;
};

uint64_t threshold_least_period(const struct event *event);
/* Returns -EOPNOTSUPP or -EINVAL unless the event can have a threshold of that period. */
int threshold_check(const struct event *event, uint64_t period, const struct host *host, struct reason *why);

struct threshold *threshold_new(struct backend_env *env, const struct event *event, uint64_t serial);
/* Once its sets are closed. */
void threshold_free(struct threshold *threshold);

/* By its number from 0, which must be one of the latest THRESHOLD_BACKLOG. */
struct overflow_record *threshold_record(const struct threshold *threshold, uint64_t number);
/* Returns whether there was anything to take. */
bool threshold_drain(struct threshold *threshold, uint64_t now);
/* "recording", "paused", or what keeps records from being made. */
enum state_code threshold_describe(const struct threshold *threshold, struct reason *words);
