/* Stores to papi.control. */
#include "events/gather.h"
#include "events/list.h"
#include "pmda/requests.h"
#include "stat/control.h"
#include "stat/reconcile.h"

/* The last = is the one, since a modifier may have its own. */
static int parse_threshold(struct agent *agent, char *word, struct vec *events, uint64_t *periods,
                           struct reason *why)
{
    char *equals = strrchr(word, '=');
    AUTO_CLEAR_SELECTION struct selection named = {0};
    uint64_t period;

    if (!equals || equals == word || !text_to_u64(equals + 1, &period) || period > INT64_MAX)
        return reason_set(why, -EINVAL, "%s is not EVENT=N, with N in digits and below 2^63",
                          reason_quote(word).text);
    *equals = '\0';

    const int error = gather_text(&agent->config.definitions, word, &named, why);
    if (error < 0)
        return error == -EOPNOTSUPP && period == 0 ? 0 : error;
    if (named.events.count != 1)
        return reason_set(why, -EINVAL, "%s is a group; give each event its own threshold",
                          reason_quote(word).text);
    if (vec_has(events, named.events.items[0]))
        return reason_set(why, -EINVAL, "%s is in the list twice", reason_quote(word).text);
    periods[events->count] = period;
    vec_append(events, named.events.items[0]);
    return 0;
}

static int store_thresholds(struct agent *agent, char *text, struct reason *why)
{
    uint64_t periods[LIST_LIMIT];
    AUTO_CLEAR struct vec words = {0};
    AUTO_CLEAR struct vec events = {0};

    text_close_up(text, '=');

    int error = list_split(text, &words, why);
    for (size_t i = 0; i < words.count && error == 0; i++)
        error = parse_threshold(agent, words.items[i], &events, periods, why);
    if (error == 0)
        error = agent_keep(agent, &events, why);
    if (error == 0)
        error = counters_set_thresholds(agent->counters, &events, periods, why);
    if (error == 0)
        agent_publish(agent, &events);
    return error;
}

static int store_disable(struct agent *agent, const char *text, struct reason *why)
{
    AUTO_CLEAR_SELECTION struct selection selection = {0};
    const int error = gather_text(&agent->config.definitions, text, &selection, why);

    /* What cannot count here is off already, and one script disables the same list everywhere. */
    if (error < 0 && error != -EOPNOTSUPP)
        return error;
    counters_disable(agent->counters, &selection.events);
    return 0;
}

/* Returns -EINVAL for a bad value. */
static int store_control(struct agent *agent, enum fixed id, pmAtomValue value, struct reason *why)
{
    struct counters *counters = agent->counters;

    switch (id) {
    case CONTROL_ENABLE:
        return agent_enable(agent, value.cp, why);
    case CONTROL_DISABLE:
        return store_disable(agent, value.cp, why);
    case CONTROL_ATTACH:
        return counters_attach(counters, value.cp, true, why);
    case CONTROL_DETACH:
        return counters_detach(counters, value.cp, why);
    case CONTROL_OVERFLOW:
        return store_thresholds(agent, value.cp, why);
    case CONTROL_MULTIPLEX:
        if (value.ul > 1)
            return reason_set(why, -EINVAL, "papi.control.multiplex takes 0 or 1, not %u", value.ul);
        return counters_set_multiplex(counters, value.ul == 1, why);
    case CONTROL_PAUSE:
        if (value.ul > 1)
            return reason_set(why, -EINVAL, "papi.control.pause takes 1 to pause or 0 to resume, not %u",
                              value.ul);
        counters_set_paused(counters, value.ul == 1);
        return 0;
    case CONTROL_AUTO_ENABLE:
        counters->settings.lease_seconds = value.ul;
        return 0;
    case CONTROL_RESET:
        counters_reset(counters);
        return 0;
    default:
        return reason_set(why, PM_ERR_PERMISSION, "%s is read-only", fixed_metrics[id].name);
    }
}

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
    pmAtomValue value = {0};

    if (!metric)
        return reason_set(why, PM_ERR_PERMISSION, "a counter is read-only");
    if (metric->id < CONTROL_PROBLEMS && !extract(values, metric->type, &value))
        return reason_set(why, PM_ERR_BADSTORE, "%s takes one value of type %s", metric->name,
                          pmTypeStr(metric->type));

    reconcile_begin_request(agent->counters);
    const int error = store_control(agent, metric->id, value, why);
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
