/* One thing that can be counted. Events live as long as their catalog. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "host/host.h"
#include "host/pmu.h"

enum {
    /* PAPI's own limit for a preset. */
    EVENT_TERM_LIMIT = 12
};

/* One kernel counter. An event is the weighted sum of its terms. */
struct term {
    char *native; /* as libpfm4 spells it, without the mode */
    struct encoding encoding;
    bool model_specific;
    double weight;
};

struct event {
    size_t index;   /* its place in the catalog, for tables kept elsewhere */
    char *name;     /* in the namespace: perf.PAGE.FAULTS */
    char *spelling; /* PAPI's: perf::PAGE-FAULTS */
    char *summary;  /* one line */
    char *notes;    /* whole lines, or NULL */
    int preset;     /* PAPI's preset index, or -1 */
    bool nanoseconds;
    bool listed;
    char *refusal;  /* why it cannot be counted here, or NULL */
    uint32_t kinds; /* the kinds of CPU that count it */
    size_t term_count;
    struct term *terms;
};

struct event *event_new(const char *spelling, const char *summary);
void event_free(struct event *event);
/* Copies the term. */
void event_add_term(struct event *event, const struct term *term);
/* Finds out from the kernel where the event counts, and sets `kinds` or `refusal`. */
void event_probe(struct event *event, const struct host *host);
/* Returns -EOPNOTSUPP if the event has a refusal. */
int event_check(const struct event *event, struct reason *why);
