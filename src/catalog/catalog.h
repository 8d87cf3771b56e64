/* Every event that has a name here, whether or not this machine can count it. */
#pragma once

#include "base/list.h"
#include "base/reason.h"
#include "catalog/event.h"
#include "host/host.h"

struct catalog;

/* Call components_start() first. Appends a sentence to `warnings` for each event that had to be left out. */
struct catalog *catalog_new(const struct host *host, struct list *warnings);
void catalog_free(struct catalog *catalog);

/* Presets, then native events, then those made on demand. An event's `index` is its place here. */
const struct list *catalog_events(const struct catalog *catalog);
/* How many events were made on demand. */
size_t catalog_extra_count(const struct catalog *catalog);
uint32_t catalog_hardware_counters(const struct catalog *catalog);

/* By name, in any letter case, or NULL. */
const struct event *catalog_find(const struct catalog *catalog, const char *name);
/* The closest name, or NULL if none is close. */
const struct event *catalog_nearest(const struct catalog *catalog, const char *name);

/* Takes over an event made on demand and probes it. Returns it, or the one that already has its name. */
const struct event *catalog_adopt(struct catalog *catalog, struct event *event);
/* Puts an event made on demand into the namespace. */
void catalog_list(struct catalog *catalog, const struct event *event);
