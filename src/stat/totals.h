/*
 * The totals of one target. It has memory only for the events that it has counted. All of its CPUs and
 * threads add to one count, so a short visit to a CPU that gave it no turn is estimated from the others.
 */
#pragma once

#include "stat/counts.h"
#include "target/target.h"

struct total_entry {
    unsigned int slot : 30;
    /* These three hold once the totals are frozen. */
    unsigned int state : 2;
    float fraction;
    union {
        uint64_t value;
        struct count *count;
    };
};

struct totals {
    struct ending *ending; /* ending.c keeps it; NULL while the target is live */
    uint32_t count;
    bool is_frozen;
    struct total_entry entries[]; /* by slot */
};

/* The target's, which are made if need be. */
struct totals *totals_of(struct target *target);
void totals_report(struct target *target, const struct evsel *evsel, size_t operand,
                   struct difference difference);
/* Whether anything was reported. */
bool totals_have(const struct target *target, const struct evsel *evsel);
/* Adds what was reported to the total, and gives that. With `has_ended`, nothing more will be measured. */
enum count_state totals_settle(const struct target *target, const struct evsel *evsel, bool has_ended,
                               long double *value);
/* `value` is 0, and so is all once they are frozen. */
struct reading totals_times(const struct target *target, const struct evsel *evsel);

/* Keeps only the values, in a tenth of the memory. Nothing may be reported afterwards. */
void totals_freeze(struct target *target, const struct table *evsels_by_slot);
/* Once they have no ending. */
void totals_free(struct target *target);
