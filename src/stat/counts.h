/*
 * The total of one event, and the machine's on each CPU. No back end keeps any, so closing a counter loses
 * nothing.
 *
 * Each reported interval is scaled by its own share of time on the PMU. Scaling the lifetime total instead
 * would rewrite the past at every read, and so move counters backwards.
 */
#pragma once

#include "backend/backend.h"

/* A number that never decreases, fed with estimates that may be fractions or negative. */
struct total {
    uint64_t value;
    double fraction;
    double debt; /* by how much it is too high; later counts pay that off first */
};

/* What one operand has reported since it was last added to the total, and its times in all. */
struct scaler {
    double measured;
    uint64_t measured_time;
    uint64_t unmeasured_time; /* with too little of the PMU to tell anything */
    bool has_run;
    bool fell;  /* a component's event, which was only guessed to be a counter */
    float rate; /* in a nanosecond, when it was last added to the total */
    union {
        long double latest; /* of an instantaneous event */
        struct {
            double counted; /* in all, and not scaled */
            uint64_t still; /* the time on the PMU since that last grew */
        };
    };
    uint64_t enabled;
    uint64_t running;
};

struct count {
    struct total total;
    uint64_t started_in;
    struct scaler scalers[];
};

enum count_state {
    COUNT_CURRENT, /* also in a process or cgroup that has not run yet */
    COUNT_WAITING, /* for its first turn on the PMU */
    COUNT_STARVED, /* it has had no turn for so long that its total is out of date */
};

/* Zeroed, it is empty. */
struct counts {
    struct table by_cpu; /* a table by slot for each */
};

void total_add(struct total *total, double count);

/* The `report` of a counter set whose owner is a struct counts. */
void counts_report(const struct counter_set *set, const struct evsel *evsel, size_t operand,
                   struct difference difference);
struct count *counts_get(struct counts *counts, int cpu, const struct evsel *evsel);
/* NULL if nothing was ever reported. */
struct count *counts_find(const struct counts *counts, int cpu, const struct evsel *evsel);
void counts_clear(struct counts *counts);

/* The caller frees it. */
struct count *count_new(const struct evsel *evsel);
/* Before each use: what is measured after a pause says nothing of the time before it. */
void count_follow(struct count *count, const struct evsel *evsel);
void count_add(struct count *count, const struct evsel *evsel, size_t operand, struct difference difference);
/* No later turn will tell of a target's last moments, so the one before has to. */
void count_estimate_end(struct count *count, const struct event *event);
/* Adds what was reported to the total. Time that was not measured is estimated from the time that was. */
enum count_state count_settle(struct count *count, const struct event *event);
/* The total, or the latest reading. False if the kernel says that a reading is not valid. */
bool count_value(const struct count *count, const struct event *event, long double *value);
/* The times of the operand that was measured least, of those that count there; `value` is 0. */
struct reading count_times(const struct count *count, const struct event *event);
