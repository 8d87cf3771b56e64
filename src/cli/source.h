/*
 * The one source of metrics: a pmcd or a set of archives. A function that returns no error says what is wrong
 * and exits.
 */
#pragma once

#include <math.h>
#include <pcp/pmapi.h>

#include "util/scopes.h"
#include "util/util.h"

/* PCP 7 has a timespec where PCP 6 has a timeval. */
#define source_seconds(time)                                                                                 \
    _Generic(*(time), struct timeval : pmtimevalToReal, default : pmtimespecToReal)(time)

struct metric {
    char *name;
    pmDesc desc;
    int place; /* in the last fetch that had it */
};

struct instance {
    int id;
    char name[];
};

/* Times of day, from -S and -T. */
struct window {
    double start;  /* or 0 */
    double finish; /* or INFINITY */
};

static inline bool window_is_chosen(struct window window)
{
    return window.start > 0 || isfinite(window.finish);
}

/* An archive's first fetch is then the first in the window. */
struct window source_open(int type, const char *name, pmOptions *options);
/* As 2026-01-31 12:00:00 UTC, in the zone that the options have chosen. The caller frees it. */
char *source_date(double time);
/* The time of an archive's last record. */
double source_end(void);
bool source_is_archive(void);
bool source_is_local(void);
/* For a verb that reads this machine's processes. */
void source_need_this_machine(void);

/* A metric lasts as long as the program. The first returns NULL if the source lacks it. */
struct metric *source_find(const char *format, ...) __attribute__((format(printf, 1, 2)));
struct metric *source_need(const char *name);
/* A whole number, or NAN if it has no such label. */
double source_label(const struct metric *metric, const char *name);
/* Of a metric that was found by a second name. The caller frees it. */
char *source_own_name(const struct metric *metric);
/* Appends a copy of each name below that one, without it. */
void source_list_below(const char *name, struct vec *names);
/* The same for one of the selections of a scope. */
void source_list_selection(const char *name, const char *selection, struct vec *names);
/* Appends those that there are now, or at an archive's last fetch, for the caller to free. */
void source_instances(const struct metric *metric, struct vec *instances);
/* From now on a fetch has only this instance of that metric's domain. */
void source_only_instance(const struct metric *metric, int id);

/* It skips the NULLs among the metrics. Returns NULL at the end of the archives. */
pmResult *source_fetch(const struct vec *metrics);

static inline void source_free_result(pmResult **result)
{
    if (*result)
        pmFreeResult(*result);
    *result = NULL;
}

#define AUTO_FREE_RESULT __attribute__((cleanup(source_free_result)))

/* These give NULL or NAN where there is no value, also for a NULL metric or result. */
pmValueSet *source_values(const pmResult *result, const struct metric *metric);
long double source_number(const pmResult *result, const struct metric *metric, int instance);
/* The caller frees it. */
char *source_text(const pmResult *result, const struct metric *metric, int instance);
/* For the first instance of a metric of event records. */
void source_each_record(const pmResult *result, const struct metric *metric,
                        void (*take)(void *context, const pmResult *record), void *context);
/* The first of them that has a value in the first such record of the archives, or NULL. It moves no fetch. */
const struct metric *source_first_with_value(const struct vec *metrics);
/* One fetch of a pmcd, or every record of the archives, also outside the window. It moves no fetch. */
void source_each_result(const struct vec *metrics, void (*take)(void *context, const pmResult *result),
                        void *context);
/* Fetches a text that must have a value. The caller frees it. */
char *source_fetch_text(const char *name);

/* A refusal gives the agent's sentence. It is PM_ERR_PERMISSION for a client that may not control. */
int source_try_store(const char *name, const char *text, struct reason *why);
void source_store(const char *name, const char *text);
