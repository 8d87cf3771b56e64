#include "pmda/fixed.h"
#include "pmda/requests.h"
#include "stat/reconcile.h"
#include "util/alloc.h"

/* pmExtractValue() would end the process if it could not copy a string. */
static bool extract(const pmValueSet *values, int type, pmAtomValue *value)
{
    if (values->numval != 1)
        return false;
    if (type != PM_TYPE_STRING)
        return pmExtractValue(values->valfmt, &values->vlist[0], type, value, type) >= 0;
    if (values->valfmt == PM_VAL_INSITU)
        return false;

    const pmValueBlock *block = values->vlist[0].value.pval;
    if (block->vtype != PM_TYPE_STRING || block->vlen < PM_VAL_HDR_SIZE)
        return false;
    value->cp = alloc_format("%.*s", (int)block->vlen - PM_VAL_HDR_SIZE, block->vbuf);
    return true;
}

static int store_value(struct agent *agent, const pmValueSet *values, struct reason *why)
{
    const struct fixed_metric *metric = fixed_by_pmid(agent, values->pmid);
    pmAtomValue value;

    if (!metric || !metric->store)
        return reason_set(why, PM_ERR_PERMISSION, "%s is read-only", metric ? metric->name : "a counter");
    if (!extract(values, metric->type, &value))
        return reason_set(why, PM_ERR_BADSTORE, "%s takes one value of type %s", metric->name,
                          pmTypeStr(metric->type));

    reconcile_begin_request(agent->counters);
    const int error = metric->store(agent, &value, why);
    if (metric->type == PM_TYPE_STRING)
        free(value.cp);
    return error == -EINVAL ? PM_ERR_BADSTORE : error;
}

int store_metrics(struct agent *agent, const pmdaResult *result, int context)
{
    struct reason why;

    if (access_role(&agent->access, context) < ROLE_CONTROLLER)
        return PM_ERR_PERMISSION;

    /* A store is all or nothing, and a reset could not be undone if a second metric failed. */
    const int error = result->numpmid == 1
                          ? store_value(agent, result->vset[0], &why)
                          : reason_set(&why, PM_ERR_BADSTORE, "store one papi.control metric at a time");

    metrics_save_ids(agent->metrics, &(struct vec){0}, true);
    reason_set(&agent->error, 0, "%s", error < 0 ? why.text : "");
    if (error < 0 && pmDebugOptions.appl0)
        pmNotifyErr(LOG_DEBUG, "a store failed: %s", why.text);
    return error;
}
