/* The metrics that the pmns file spells out. */
#pragma once

#include "pmda/agent.h"

struct fixed_metric {
    const char *name;
    unsigned int cluster;
    unsigned int item;
    int type;
    enum indom indom;
    int semantics;
    pmUnits units;
    enum role readers;
    /* Returns as a fetch callback of libpcp_pmda does. */
    int (*fetch)(struct agent *agent, unsigned int instance, pmAtomValue *value);
    /* NULL for a metric that is read-only. Returns -EINVAL for a bad value. */
    int (*store)(struct agent *agent, const pmAtomValue *value, struct reason *why);
};

/* It ends with a row that has no name. */
extern const struct fixed_metric fixed_metrics[];

/* NULL if the PMID is not a fixed metric's. */
const struct fixed_metric *fixed_by_pmid(const struct agent *agent, pmID pmid);
pmDesc fixed_desc(const struct agent *agent, const struct fixed_metric *metric);
