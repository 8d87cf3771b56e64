/*
 * The one source of metrics: a pmcd, or the archives of one host at a time. A function that returns no error
 * says what is wrong and exits.
 */
#pragma once

#include "cli/history.h"
#include "cli/result.h"
#include "util/scopes.h"

struct instance {
    int id;
    char name[];
};

/* Archives are then those of the first host, and their first fetch is the first in the window. */
struct window source_open(int type, const char *name, pmOptions *options);
/* Of struct history. There is none for a pmcd. */
const struct vec *source_histories(void);
/* Goes on with that host's archives, from that time of day. Metrics that were found before are the other
 * host's. */
void source_use_history(struct history *next, double from);
/* The name of the host that the metrics are of. */
const char *source_host(void);
/* As 2026-01-31 12:00:00 UTC, in the zone that the options have chosen. The caller frees it. */
char *source_date(double time);
/* From the first record of all archives to the last. */
struct window source_span(void);
bool source_is_archive(void);
bool source_is_local(void);
/* Whether it may measure its own work, and is no controller. */
bool source_is_user(void);
/* Whether it is such a user, and no reader either: it sees only its own work. */
bool source_is_confined(void);
/* For a verb that reads this machine's processes. */
void source_need_this_machine(void);
/* For a status of libpcp's. It returns only for one that concerns a single metric. */
void source_check(int status);
/* `right` is a key of [access]. Returns PM_ERR_PERMISSION. */
int source_explain_no_rights(const char *right, struct reason *why);

/* A metric lasts as long as the program. The first returns NULL if the source lacks it. */
struct metric *source_find(const char *format, ...) __attribute__((format(printf, 1, 2)));
struct metric *source_need(const char *name);
/* A whole number, or NAN if it has no such label. */
double source_label(const struct metric *metric, const char *name);
/* Its line of help, or NULL. The caller frees it. */
char *source_summary(const struct metric *metric);
/* Of a metric that was found by a second name. The caller frees it. */
char *source_own_name(const struct metric *metric);
/* Appends a copy of each name below that one, without it. */
void source_list_below(const char *name, struct vec *names);
/* The same for one of the selections of a scope. */
void source_list_selection(const char *name, const char *selection, struct vec *names);
/* Appends those that there are now, or at an archive's last fetch, for the caller to free. */
void source_instances(const struct metric *metric, struct vec *instances);
/* From now on a fetch has only these instances of that metric's domain. */
void source_only_instances(const struct metric *metric, int *ids, size_t count);

/* It skips the NULLs among the metrics. Returns NULL at the end of the archives. */
pmResult *source_fetch(const struct vec *metrics);

/* Whether the archives have a break before the record that was last fetched. */
bool source_follows_break(void);

/* The first of them that has a value in the first such record of the archives, or NULL. It moves no fetch. */
const struct metric *source_first_with_value(const struct vec *metrics);
/* One fetch of a pmcd, or every record of the archives, also outside the window. It moves no fetch. */
void source_each_result(const struct vec *metrics, void (*take)(void *context, const pmResult *result),
                        void *context);
/* Fetches a text that must have a value. The caller frees it. */
char *source_fetch_text(const char *name);
