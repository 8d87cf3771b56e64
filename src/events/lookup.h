/* From one name to its event. Modified, raw and uncore events and tracepoints come into being here. */
#pragma once

#include "events/catalog.h"

struct lookup {
    struct catalog *catalog;
    bool skips_tracepoints;
    bool is_in_pmu;       /* the word cannot name another */
    int error;            /* for when there is no event */
    struct reason detail; /* empty, or what is wrong beyond being unknown */
};

/* The event whose name is exactly this, or NULL. An alias takes any letter case. */
const struct event *lookup_metric(struct catalog *catalog, const char *name);
/* Also in another letter case, and without the prefix of its PMU. The event may have a refusal. */
const struct event *lookup_name(struct lookup *lookup, const char *name);
/* The event, which may be NULL, in that mode. */
const struct event *lookup_in_mode(struct catalog *catalog, const struct event *event, enum mode mode);
