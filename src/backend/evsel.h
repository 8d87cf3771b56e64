/* What a back end is asked to count. stat/evlist.c and stat/schedule.c make it. */
#pragma once

#include "events/event.h"

struct evsel;

/* One operand of an event, as part of a group. */
struct member {
    struct evsel *evsel;
    size_t operand;
};

/* An event that is on, or has been. It lasts as long as the agent. */
struct evsel {
    const struct event *event;
    const struct event *named;      /* that, or its second name if it was enabled by that */
    const struct evsel *implied_by; /* if it is on only because that is, or else NULL */
    size_t slot;                    /* small, for tables kept elsewhere */
    bool on;
    bool leased;             /* on only because it was fetched, or for connected clients */
    bool is_private;         /* on only for connected clients, so only controllers see it */
    bool is_stored;          /* a store to papi.control.enable has turned it on */
    bool has_stopped;        /* it has been paused, held or turned off */
    size_t clients;          /* that keep it on while they are connected */
    uint64_t shown_in;       /* the last view of a client that keeps it on */
    uint64_t last_fetch;     /* by a controller, or 0 */
    uint64_t counting_since; /* it has been on, and neither paused nor held; or 0 */
    uint64_t whole_since;    /* it has also had counters on every CPU; or 0 */
    uint64_t whole_on;       /* the same as a time of day */
    uint64_t started_in;     /* the request that last enabled or resumed it */
    /* `named` and `started_in`, when clients were last told that it is on. */
    const struct event *announced;
    uint64_t announced_in;
    struct member members[];
};

/* Counters that are on the PMU together, and that one system call reads. Equal encodings share a counter. */
struct group {
    uint64_t id; /* it stays while members come and go */
    /*
     * It cannot leave before the others. A software group has perf_dummy there. A hardware group has one of
     * its members: before Linux 6.2, joining a dummy would wait for an RCU grace period on every CPU. On a
     * CPU where a member needs a leader, that one leads instead.
     */
    const struct encoding *leader;
    struct vec members;
    size_t spare; /* from 1, for a group of a process that only takes a turn, and counts for no member */
};

/* Zeroed, it is empty. */
struct evlist {
    struct vec evsels; /* those that are on, in the order they were enabled */
    struct vec groups;
    struct vec braces; /* for each set of evsels that must stay in one group, a struct vec of them */
    uint64_t last_group_id;
};

static inline const struct operand *member_operand(const struct member *member)
{
    return &member->evsel->event->operands[member->operand];
}

static inline const struct encoding *member_encoding(const struct member *member)
{
    return &member_operand(member)->encoding;
}

static inline bool member_covers(const struct member *member, const struct host *host, int cpu)
{
    return operand_covers(member->evsel->event, member_operand(member), host, cpu);
}

static inline bool member_is_of_core_pmu(const struct member *member)
{
    return member->evsel->event->origin == ORIGIN_CORE && operand_takes_turns(member_operand(member));
}

/* With any of its operands. */
static inline bool evsel_is_of_core_pmu(const struct evsel *evsel)
{
    for (size_t i = 0; i < evsel->event->operand_count; i++)
        if (member_is_of_core_pmu(&evsel->members[i]))
            return true;
    return false;
}

/* With any of its operands. No other event's count is ever an estimate. */
static inline bool evsel_takes_turns(const struct evsel *evsel)
{
    for (size_t i = 0; i < evsel->event->operand_count; i++)
        if (operand_takes_turns(&evsel->event->operands[i]))
            return true;
    return false;
}
