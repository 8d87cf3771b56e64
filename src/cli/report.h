/* The one result of stat, job and top: what a target counted in some time. Every format prints from this. */
#pragma once

#include "cli/waiting.h"

/* One event, as a report has it. */
struct column {
    char *event;
    char *unit;
    bool is_time;       /* in nanoseconds */
    bool is_instant;    /* a reading, which does not add up */
    bool is_of_machine; /* and not of the target */
    bool is_hidden;     /* it is there only for the answers */
    bool is_cycles;
};

enum {
    /* Beside those of enum lack. */
    LACKS_END = 1 << 16,     /* the end of a run was never sampled */
    LACKS_ON_NODE = 1 << 17, /* a node of the job did not count the event */
    LACKS_NODE = 1 << 18,    /* a node that the job may have run on has no samples of its time */
};

struct total {
    const struct column *column;
    long double value;  /* or NAN */
    unsigned int lacks; /* with LACKS_START or LACKS_END, the report's elapsed time lacks the same */
    /* On the CPUs, and on the PMU. Both are 0 if nothing says that the total is an estimate. */
    uint64_t enabled;
    uint64_t running;
    char *why_none; /* or NULL */
    double stddev;  /* of repeats */
};

enum answer {
    ANSWER_CPUS,
    ANSWER_IPC,
    ANSWER_FREQUENCY,
    /* Each share of the first level has its two of the second after it. */
    ANSWER_RETIRING,
    ANSWER_HEAVY,
    ANSWER_LIGHT,
    ANSWER_BAD_SPECULATION,
    ANSWER_MISPREDICTS,
    ANSWER_MACHINE_CLEARS,
    ANSWER_FRONT_END,
    ANSWER_FETCH_LATENCY,
    ANSWER_FETCH_BANDWIDTH,
    ANSWER_BACK_END,
    ANSWER_MEMORY_BOUND,
    ANSWER_CORE_BOUND,
    ANSWER_STALLED_L1,
    ANSWER_STALLED_L2,
    ANSWER_STALLED_L3,
    ANSWER_STALLED_DRAM,
    ANSWER_STALLED_STORE,
    ANSWER_BRANCH_MISS_RATIO,
    ANSWER_MPKI_BRANCH,
    ANSWER_MPKI_L1D,
    ANSWER_MPKI_LLC,
    ANSWER_MPKI_DTLB,
    ANSWER_FLOPS,
    /* Those from here on have no formula. */
    ANSWER_WAITING_CPU,
    ANSWER_WAITING_THROTTLED,
    ANSWER_WAITING_BLOCKED,
    ANSWER_COUNT,
};

/* One of the metrics of -M. */
struct metric_value {
    const char *name;
    const char *unit;
    double value;   /* scaled as perf prints it, or NAN */
    double stddev;  /* of repeats, or NAN */
    double past;    /* 1 if it is past its threshold, 0 if not, and NAN if it has none or that is not known */
    char *why_none; /* or NULL */
};

/* A process that has used the target's CPUs, or the busiest of some in one cgroup. */
struct neighbour {
    char *cgroup; /* first, for tree_by_name(); NULL for the root, or for the target's own */
    char *command;
    pid_t pid;
    unsigned int processes;
    double cpus;
};

/* What only stat knows. */
struct usage {
    const struct vec *words; /* of the command, which only sets the time if there is a target */
    pid_t pid;               /* of a target, or 0 */
    const char *process;     /* its command, or NULL */
    const char *cgroup;      /* of a target, or NULL */
    const char *cpu;         /* the model, or NULL */
    bool is_of_machine;
    double user; /* seconds, or NAN with a target */
    double system;
    const struct ranking *threads; /* or NULL */
    const struct vec *deeper;      /* the events that topdown2 and memory_stalls have here, or NULL */
    const char *left_out;          /* why the default events lack the hardware's, or NULL */
};

struct report {
    char *name; /* of the instance, or NULL */
    int id;
    struct vec totals; /* one for each column */
    /* Times of day and seconds, or NAN. */
    double start;
    double end;
    double elapsed;
    unsigned int runs; /* how often a cgroup of this path was made */
    bool is_window;    /* the user has chosen the time */
    char *state;       /* at the end, or NULL */
    struct vec notes;  /* sentences */

    double times[CGROUP_TIMES]; /* their growth in nanoseconds, or NAN */
    struct waiting waiting;
    struct vec neighbours; /* the busiest first */
    double idle; /* the seconds of the clocks that were only the idle task's, or NAN if that is not known */
    char *hot_target; /* the words that give the target to hot, or NULL */

    /* answers_work_out() sets the first, and bound_work_out() the second. */
    double answers[ANSWER_COUNT]; /* or NAN */
    char *bound;
    const char *bound_word; /* for a table, or NULL */
    struct vec metrics;     /* of struct metric_value */

    /* With repeats, the totals and the elapsed time are means. */
    unsigned int repeats; /* or 0 */
    double elapsed_stddev;
    double answer_stddevs[ANSWER_COUNT];

    const struct usage *usage; /* or NULL */
    struct job_facts *job;     /* or NULL */
    const struct report *node; /* the whole machine's while the target ran, or NULL */
};

enum rows_of {
    ROWS_OF_PROCESSES,
    ROWS_OF_CGROUPS,
    ROWS_OF_THREADS,
};

/* The reports of top for one interval, or of the threads of stat. */
struct ranking {
    const struct vec *columns;
    struct vec rows; /* of struct report, the busiest first */
    enum rows_of rows_of;
    bool shows_totals; /* and not rates */
    double time;
    double seconds;
    const char *why_no_ipc; /* or NULL */
    struct vec problems;    /* sentences */
};

/* No total has a value yet. */
void report_init(struct report *report, const struct vec *columns);
void report_clear(struct report *report);
void report_clear_metrics(struct report *report);
void neighbour_free(struct neighbour *neighbour);
void report_note(struct report *report, const char *sentence);
/* What any total with a value lacks. */
unsigned int report_lacks(const struct report *report);

/* One that has neither a value nor a reason is left out. */
bool total_is_shown(const struct total *total);
/* NAN for a total that lacks a part, as the length of that is not known. */
double total_percent_measured(const struct total *total);
/* Why it is too low, or NULL. */
const char *total_why_partial(const struct total *total);
/* Its count, and what to say beside that. The caller frees them. */
char *total_describe_value(const struct total *total);
char *total_describe_remarks(const struct total *total);

/* Enough for three digits of a small value. */
int metric_value_decimals(double value);
/* As "tma_retiring/%". The caller frees it. */
char *metric_value_heading(const struct metric_value *metric);

/* For vec_sort(): by the first total, the largest first. */
int report_compare_rows(const void *a, const void *b);
/* In a second of the ranking's interval, or NAN. */
double ranking_rate(const struct ranking *ranking, const struct total *total);
