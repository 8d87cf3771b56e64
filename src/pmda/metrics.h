/*
 * The metrics of events: their names, PMIDs and descriptors.
 *
 * An event has a 20-bit id. The low 10 bits are the PMID's item, and the high 10, followed by the 2 bits of
 * the scope, are its cluster. Archives hold PMIDs, so this cannot change.
 *
 * The scopes past those four have further ids, which come from the name with a prefix.
 */
#pragma once

#include "events/catalog.h"
#include "pmda/scopes.h"

/* Those below are for the fixed metrics. */
#define FIRST_EVENT_CLUSTER 8U

struct metric {
    const struct event *event; /* NULL if there is no such metric */
    enum scope scope;
};

struct metrics;

struct metrics *metrics_new(struct catalog *catalog, unsigned int domain, const char *ids_path);
void metrics_free(struct metrics *metrics);

uint32_t metrics_event_id(struct metrics *metrics, const struct event *event);
/*
 * Saves the ids of these events, and of all that the catalog had at start. After a failure it tries again at
 * most once a second, unless it `must_try`.
 */
void metrics_save_ids(struct metrics *metrics, const struct vec *events, bool must_try);
/* After names have been given to other events. */
void metrics_forget_events(struct metrics *metrics);
/* Drops the oldest events that were only looked up. Call it while nothing points to one. */
void metrics_trim(struct metrics *metrics);

struct metric metrics_by_name(struct metrics *metrics, const char *name);
struct metric metrics_by_pmid(struct metrics *metrics, pmID pmid);
/* The caller frees it. */
char *metrics_name(struct metric metric);
pmID metrics_pmid(struct metrics *metrics, struct metric metric);
pmDesc metrics_desc(struct metric metric, pmID pmid);
