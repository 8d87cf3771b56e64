/* Stores to papi.control and papi.client. */
#include "events/gather.h"
#include "events/list.h"
#include "pmda/client_stores.h"
#include "pmda/requests.h"
#include "pmda/client_sampler.h"
#include "pmda/users.h"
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

/* For that client only, unless it is NULL. */
static int store_thresholds(struct agent *agent, struct client *client, const char *list, struct reason *why)
{
    AUTO_FREE char *text = alloc_text(list);
    uint64_t periods[LIST_LIMIT];
    AUTO_CLEAR struct vec words = {0};
    AUTO_CLEAR struct vec events = {0};

    text_close_up(text, '=');

    int error = list_split(text, &words, why);
    for (size_t i = 0; i < words.count && error == 0; i++)
        error = parse_threshold(agent, words.items[i], &events, periods, why);
    if (error < 0)
        return error;
    return client ? client_set_thresholds(agent, client, &events, periods, why)
                  : agent_set_thresholds(agent, &events, periods, true, why);
}

static int store_disable(struct agent *agent, const char *text, struct reason *why)
{
    AUTO_CLEAR_SELECTION struct selection selection = {0};
    const int error = gather_text(&agent->config.definitions, text, &selection, why);

    /* What cannot count here is off already, and one script disables the same list everywhere. */
    if (error < 0 && error != -EOPNOTSUPP)
        return error;
    collector_disable(agent->collector, &selection.events);
    return 0;
}

/* Returns -EINVAL for a bad value. */
static int store_control(struct agent *agent, struct client *client, enum fixed id, pmAtomValue value,
                         struct reason *why)
{
    struct collector *collector = agent->collector;

    switch (id) {
    case CONTROL_ENABLE:
        return agent_enable(agent, value.cp, true, why);
    case CONTROL_DISABLE:
        return store_disable(agent, value.cp, why);
    case CONTROL_ATTACH:
        return collector_attach(collector, value.cp, ASKER_STORE, true, NULL, why);
    case CONTROL_DETACH:
        return collector_detach(collector, value.cp, false, why);
    case CONTROL_OVERFLOW:
        return store_thresholds(agent, NULL, value.cp, why);
    case CONTROL_HOLD:
        return collector_hold(collector, value.cp, why);
    case CONTROL_RELEASE:
        return collector_release(collector, value.cp, why);
    case CONTROL_RELOAD:
        return agent_reload(agent, why);
    case CONTROL_IMPORT:
        agent_take_tables(agent);
        return 0;
    case CLIENT_ENABLE:
        return client_enable(agent, client, value.cp, why);
    case CLIENT_ATTACH:
        return client_attach(agent, client, value.cp, why);
    case CLIENT_OVERFLOW:
        return store_thresholds(agent, client, value.cp, why);
    case CLIENT_SAMPLER:
        return client_sampler_choose(agent, value.cp, why);
    case CLIENT_BORROW:
        return client_sampler_lend(agent, value.cp, why);
    case CONTROL_MULTIPLEX:
        if (value.ul > 1)
            return reason_set(why, -EINVAL, "papi.control.multiplex takes 0 or 1, not %u", value.ul);
        return collector_set_multiplex(collector, value.ul == 1, why);
    case CONTROL_PAUSE:
        if (value.ul > 1)
            return reason_set(why, -EINVAL, "papi.control.pause takes 1 to pause or 0 to resume, not %u",
                              value.ul);
        collector_set_paused(collector, value.ul == 1);
        return 0;
    case CONTROL_AUTO_ENABLE:
        collector->settings.lease_seconds = value.ul;
        return 0;
    case CONTROL_RESET:
        collector_reset(collector);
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

/* What a client has sent. */
struct store {
    const struct fixed_metric *metric; /* NULL for a counter */
    bool has_value;
    pmAtomValue value;
    char *text; /* the value for the log, which is the value itself if that is a string */
};

static struct store read_store(const struct agent *agent, const pmdaResult *result)
{
    struct store store = {.metric = result->numpmid > 0 ? fixed_by_pmid(agent, result->vset[0]->pmid) : NULL};

    store.has_value = store.metric && store.metric->id < FIRST_READ_ONLY &&
                      extract(result->vset[0], store.metric->type, &store.value);
    if (!store.has_value)
        store.text = alloc_text("");
    else
        store.text =
            store.metric->type == PM_TYPE_STRING ? store.value.cp : alloc_format("%u", store.value.ul);
    return store;
}

static int apply(struct agent *agent, struct client *client, const struct store *store, struct reason *why)
{
    const struct fixed_metric *metric = store->metric;

    if (!metric)
        return reason_set(why, PM_ERR_PERMISSION, "a counter is read-only");
    if (metric->id < FIRST_READ_ONLY && !store->has_value)
        return reason_set(why, PM_ERR_BADSTORE, "%s takes one value of type %s", metric->name,
                          pmTypeStr(metric->type));

    start_begin_request(agent);
    if (agent->start.remembered.count > 0)
        return reason_set(why, -EAGAIN,
                          "the agent is still restoring what was stored before its restart; try again");
    /* A process that has exited must not leave its place to a new one with its PID. */
    agent_take_changes(agent);

    const int error = store_control(agent, client, metric->id, store->value, why);
    if (error < 0)
        return error == -EINVAL ? PM_ERR_BADSTORE : error;
    return remember_save(agent, why);
}

static bool is_for_users(const struct fixed_metric *metric)
{
    return metric && metric->id < FIRST_READ_ONLY && metric->readers == ROLE_USER;
}

static int apply_for_user(struct agent *agent, struct client *client, const struct store *store,
                          struct reason *why)
{
    const uint64_t began = clock_now();
    int error = user_times_check(&agent->users, client->identity.uid, why);

    if (error < 0)
        return error;
    error = users_check_connections(agent, why);
    if (error < 0)
        return error;
    client->has_stored_as_user = true;
    error = apply(agent, client, store, why);
    user_times_charge(&agent->users, client->identity.uid, began);
    return error;
}

/* `failure` is "" after a success. */
static void finish(struct agent *agent, const char *failure)
{
    metrics_save_ids(agent->metrics, &(struct vec){0}, true);
    agent_take_changes(agent);
    client_end_former_users(agent);
    reason_set(&agent->error, 0, "%s", failure);
}

int store_metrics(struct agent *agent, const pmdaResult *result, int context)
{
    const bool may_store = agent_meet_client(agent, context) == ROLE_CONTROLLER;
    struct client *client = agent->client;
    const struct store store = read_store(agent, result);
    const char *name = store.metric ? store.metric->name : "a counter";
    const bool is_users = client->is_user && is_for_users(store.metric);
    struct reason why;
    int error;

    if (!may_store && !is_users)
        error = reason_set(&why, PM_ERR_PERMISSION,
                           "only root, and those that control names under [access] in the config, may store");
    else if (result->numpmid != 1) /* a reset could not be undone if a second metric failed */
        error = reason_set(&why, PM_ERR_BADSTORE, "store one papi.control metric at a time");
    else
        error = (is_users ? apply_for_user : apply)(agent, client, &store, &why);

    /* In a local context the log is the client's own terminal. */
    if (may_store && !agent->access.local)
        store_log_write(&client->identity, name, store.text, error < 0 ? why.text : NULL);
    else if (is_users && !agent->access.local)
        store_log_of_user(&agent->store_log, &client->identity, name, store.text,
                          error < 0 ? why.text : NULL);
    else if (!agent->access.local)
        store_log_refusal(&agent->store_log, &client->identity, name, store.text);
    free(store.text);
    client->has_stored = true;
    reason_set(&client->error, 0, "%s", error < 0 ? why.text : "");
    if (may_store)
        finish(agent, client->error.text);
    return error;
}

void store_reload_at_signal(struct agent *agent)
{
    struct reason why;

    reconcile_begin_request(agent->collector);

    const int error = agent_reload(agent, &why);
    if (error == 0)
        remember_save(agent, &(struct reason){""});
    pmNotifyErr(error < 0 ? LOG_ERR : LOG_INFO, "reload by SIGHUP: %s%s", error < 0 ? "refused: " : "ok",
                error < 0 ? why.text : "");
    finish(agent, error < 0 ? why.text : "");
}
