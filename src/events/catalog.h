/* Every event that has a name here, whether or not this machine can count it. */
#pragma once

#include "events/event.h"
#include "sys/host.h"

/* How many events made on demand may be kept. Readers leave room for controllers. */
enum {
    CATALOG_READER_LIMIT = 4096,
    CATALOG_CONTROLLER_LIMIT = 16384,
};

struct catalog {
    struct host *host;
    struct vec events; /* those known at start, then those kept later; by `index` */
    struct vec unkept; /* the oldest first */
    void *by_name;
    size_t kept_on_demand;
    uint32_t hardware_counters; /* of the first CPU */
    struct table_index *tables; /* which the catalog owns; NULL until the caller sets it */
};

/* Call components_start() first. Appends a sentence to `warnings` for each event that had to be left out. */
struct catalog *catalog_new(struct host *host, struct vec *warnings);
void catalog_free(struct catalog *catalog);

/* The hardware counters, less the one that the NMI watchdog holds now. */
uint32_t catalog_usable_counters(const struct catalog *catalog);

/* By name, in any letter case, or NULL. */
const struct event *catalog_find(const struct catalog *catalog, const char *name);
/* Whether no event and no folder of events has the name. */
bool catalog_is_free(const struct catalog *catalog, const char *name);
/* The closest name, or NULL if none is close. */
const struct event *catalog_nearest(const struct catalog *catalog, const char *name);

/*
 * Takes over an event made on demand and probes it. Returns it, or the one that already has its name. Unless
 * it is kept, it lives only until catalog_evict() returns it.
 */
const struct event *catalog_adopt(struct catalog *catalog, struct event *event);
int catalog_keep(struct catalog *catalog, const struct event *event, size_t limit, struct reason *why);
/* Between requests: an event that there is no more room for, for the caller to free, or NULL. */
struct event *catalog_evict(struct catalog *catalog);
/* Puts a kept event into the namespace. */
void catalog_list(struct catalog *catalog, const struct event *event);

/* Takes over an event whose name is free. */
void catalog_add_alias(struct catalog *catalog, struct event *alias);
/* Takes a kept event's name away. It lives on, as counters may point to it. */
void catalog_retire(struct catalog *catalog, const struct event *event);
/* Gives it back to an alias, if it is free. */
void catalog_restore(struct catalog *catalog, const struct event *alias);
/* At start: the event keeps its name, ids and address, and takes all else from `with`, which is freed. */
void catalog_replace(struct catalog *catalog, const struct event *event, struct event *with);
/* Appends the events that come on with any other name of the same hardware counter. */
void catalog_list_impliable(const struct catalog *catalog, struct vec *events);
