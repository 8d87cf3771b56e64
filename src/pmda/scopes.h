/* What the agent adds to the table in util/scopes.h. */
#pragma once

#include "events/event.h"
#include "pmda/indoms.h"
#include "util/scopes.h"

enum {
    /* Of a PMID's cluster, which tell the scopes of one id apart. */
    SCOPE_BITS = 2,
    SCOPES_PER_ID = 1 << SCOPE_BITS,
};

/* Each event has these ids. A new one goes last. */
enum id_kind {
    ID_OWN,
    ID_SECOND,
    ID_OF_PROCESS,
    ID_OF_CGROUP,
    ID_OF_SYSTEM,
    ID_KIND_COUNT,
};

enum measure {
    MEASURE_TOTAL,
    MEASURE_ENABLED,
    MEASURE_RUNNING,
    MEASURE_LACKS,
    MEASURE_SINCE,
};

struct scope_row {
    enum indom indom;
    enum measure measure;
    enum id_kind id_kind;
    unsigned int place;
};

extern const struct scope_row scopes[SCOPE_COUNT];

/* SCOPE_COUNT if none has that place. */
enum scope scopes_find(enum id_kind id_kind, unsigned int place);
/* Whether the event has a metric in it. */
bool scopes_have(enum scope scope, const struct event *event);
/* Whether the name is a scope's folder, or one above it. */
bool scopes_is_folder(const char *name);
