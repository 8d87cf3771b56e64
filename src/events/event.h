/* One thing that can be counted. An event lives as long as its catalog keeps it. */
#pragma once

#include "sys/host.h"
#include "sys/perf_event.h"

enum {
    /* PAPI's own limit for a preset. */
    EVENT_OPERAND_LIMIT = 12
};

/* One kernel counter. An event is the weighted sum of its operands. */
struct operand {
    struct encoding encoding; /* first, so that an operand's encoding leads here */
    char *native;             /* as libpfm4 spells it, without the mode */
    double weight;
    struct encoding leader; /* what must lead its group, unless that has no mode */
    int papi_code;          /* 0 until an EventSet has needed it */

    uint32_t kinds;        /* in a sum, the kinds of CPU that count it; or 0 */
    const struct pmu *pmu; /* if it counts only where that PMU is, or else NULL */
    uint64_t absent;       /* the sockets that lack its box */
    bool per_package;      /* each CPU of a package would give the same count */

    bool model_specific;
    bool is_for_machine; /* its event was defined for the kinds of core that were online at the start */
    bool is_for_e_cores; /* by libpfm4's table */
    bool is_corrected;   /* libpfm4, and so PAPI, has another code for it */
};

enum origin {
    ORIGIN_CORE, /* the CPU's PMU, and the kernel's software events */
    ORIGIN_TRACEPOINT,
    ORIGIN_UNCORE,
    ORIGIN_COMPONENT, /* PAPI reads it, and it has no operands */
    ORIGIN_PER_CPU,   /* a PMU that each CPU has beside the core's, as msr */
};

enum unit {
    UNIT_COUNT,
    UNIT_BYTES,
    UNIT_NANOSECONDS,
    UNIT_MICROSECONDS,
    UNIT_MILLISECONDS,
    UNIT_SECONDS,
    UNIT_OTHER, /* none, or one that PCP does not have */
};

enum number {
    NUMBER_UNSIGNED,
    NUMBER_SIGNED,
    NUMBER_REAL,
};

/* What it takes to get true numbers from a component. */
struct quirks {
    uint64_t cached_for;     /* nanoseconds in which PAPI repeats its last reading */
    long long failure_value; /* what a failed reading gives, unless 0 */
    bool wraps;              /* PAPI makes up for only one wrap-around */
    bool raw_until_changed;  /* while nothing is counted it reads the register, and not 0 */
    bool kind_is_guessed;    /* nothing says that it is a counter */
};

#define EVENT_UNKEPT SIZE_MAX

struct event {
    char *name;     /* in the namespace: perf.PAGE.FAULTS */
    size_t index;   /* its place in the catalog, for tables kept elsewhere, or EVENT_UNKEPT */
    char *spelling; /* PAPI's: perf::PAGE-FAULTS */
    char *summary;  /* one line */
    char *notes;    /* whole lines, or NULL */
    int preset;     /* PAPI's preset index, or -1 */
    enum origin origin;
    enum unit unit;
    uint32_t kinds; /* the kinds of CPU that count it */
    char *refusal;  /* why it cannot be counted here, or NULL */
    size_t operand_count;
    struct operand *operands;
    /* The event that it is a second name of, so that the two are on and off together; or NULL. */
    const struct event *same_as;
    const struct event *next_name; /* leads from an event through all its second names */
    bool is_synonym;               /* perf has a more usual name for it */
    bool is_alias;
    bool is_replacement; /* the config has put it in the place of a portable counter */
    bool is_retired;     /* a reload has taken its name away */
    bool listed;
    bool from_kernel; /* libpfm4 and PAPI have no name for it */
    bool instant;
    bool is_portable;    /* one of the agent's own names that mean the same on every CPU */
    bool is_core_wide;   /* it is true only when the threads of a core are added up */
    enum number number;  /* of its values */
    char *unit_name;     /* or NULL */
    uint32_t table_hash; /* of its rows, if it was looked up in the imported tables; or else 0 */

    /* For ORIGIN_COMPONENT. */
    int component;
    int code; /* PAPI's, in this process */
    struct quirks quirks;
};

/* An event with no operands has a null pointer, to which C does not let us add even 0. */
#define operand_for_each(type, operand, event)                                                               \
    for (__typeof__(type) *operand = (event)->operands;                                                      \
         operand && operand < (event)->operands + (event)->operand_count; operand++)

struct event *event_new(const char *spelling, const char *summary);
/* The same count under another name. */
struct event *event_copy(const struct event *event, const char *name);
void event_free(struct event *event);
/* Whether the two have the same counters, weights and kind of value. */
bool event_counts_alike(const struct event *a, const struct event *b);
/* Copies the operand. */
void event_add_operand(struct event *event, const struct operand *operand);
/* Whether the event takes a kernel counter on that CPU. */
bool event_covers(const struct event *event, const struct host *host, int cpu);
bool operand_covers(const struct event *event, const struct operand *operand, const struct host *host,
                    int cpu);
/* Whether one of its uncore boxes serves more than one NUMA node. */
bool event_spans_nodes(const struct event *event);

/* Whether the kernel has made the agent leave guests out of its count. */
bool event_leaves_out_guests(const struct event *event);
/* Intel's AnyThread bit counts for both threads of a core, and so twice, and for the other's process too. */
bool event_counts_both_threads(const struct event *event);
/* Whether an operand has a negative weight. */
bool event_subtracts(const struct event *event);

/* Whether it takes a counter of the core's PMU, or of an uncore box, and so may have to wait for a turn. */
bool operand_takes_turns(const struct operand *operand);
/* NULL if it needs none. */
const struct encoding *operand_leader(const struct operand *operand);
/* Other than itself, as a top-down share needs slots. */
bool operand_needs_leader(const struct operand *operand);
bool event_needs_leader(const struct event *event);
/* Whether a PAPI EventSet would count a core's event as the agent means it. */
bool event_suits_papi(const struct event *event);
/* Adds the operand's encoding to those of a group, and puts its leader first. */
void operand_include(const struct operand *operand, struct vec *encodings);
/* Turns the kernel's error for an operand into the error and the cause that a user gets. */
int operand_explain(const struct event *event, const struct operand *operand, int error, int cpu,
                    struct reason *why);

/* Whether it can be counted for one process or cgroup. */
bool event_follows_tasks(const struct event *event);
/* Returns -EOPNOTSUPP if the event has a refusal. */
int event_check(const struct event *event, struct reason *why);
/* Returns -ENODATA if it lacks cores that have come online since the start. */
int event_check_kinds(const struct event *event, const struct host *host, struct reason *why);
/* Puts the event's name before the reason, and returns the error. */
int event_blame(const struct event *event, int error, struct reason *why);
