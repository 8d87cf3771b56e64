/*
 * The metrics of events: their names, PMIDs and descriptors.
 *
 * An event has a 20-bit id. The low 10 bits are the PMID's item, and the high 10, followed by the 2 bits of
 * the scope, are its cluster. Archives hold PMIDs, so this cannot change.
 */
#pragma once

#include "catalog/catalog.h"
#include "pmda/pcp.h"

/* 2 and 3 are set aside for papi.process and papi.cgroup. */
enum scope {
    SCOPE_SYSTEM = 0,
    SCOPE_PERCPU = 1,
    SCOPE_COUNT,
};

struct metric {
    const struct event *event; /* NULL if there is no such metric */
    enum scope scope;
};

struct metrics;

struct metrics *metrics_new(struct catalog *catalog, unsigned int domain, const char *ids_path);
void metrics_free(struct metrics *metrics);

uint32_t metrics_event_id(struct metrics *metrics, const struct event *event);
/* NULL if no event here has the id. */
const struct event *metrics_event_by_id(struct metrics *metrics, uint32_t id);
/* Saves the ids of these events, and of all that the catalog had at start. */
void metrics_save_ids(struct metrics *metrics, const struct list *events);

struct metric metrics_by_name(struct metrics *metrics, const char *name);
struct metric metrics_by_pmid(struct metrics *metrics, pmID pmid);
/* The caller frees it. */
char *metrics_name(struct metric metric);
pmID metrics_pmid(struct metrics *metrics, struct metric metric);
pmDesc metrics_desc(struct metrics *metrics, struct metric metric);
