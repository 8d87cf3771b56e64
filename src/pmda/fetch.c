#include <math.h>

#include "pmda/lease.h"
#include "pmda/requests.h"
#include "pmda/values.h"
#include "stat/aggr.h"
#include "stat/ahead.h"
#include "stat/coverage.h"
#include "stat/reconcile.h"

/* Of one answer. pmcd and the agent take about half a second and 50 MB for that much. */
#define ANSWER_BYTE_LIMIT (VALUE_BYTES << 20)

enum {
    VALUES_BETWEEN_LOOKS = 256
};

/* One of the metrics of a fetch. */
struct wanted {
    pmDesc desc;
    const struct fixed_metric *fixed; /* or else `metric` */
    struct metric metric;
    const struct instances *instances;
    pmValueSet **place; /* in the result */
};

struct fetch {
    struct agent *agent;
    const pmProfile *profile;
    int start_error; /* why the events that are off did not start, or 0 */
    size_t bytes_left;
};

static bool resolve(struct agent *agent, pmID pmid, struct wanted *wanted)
{
    wanted->metric = metrics_by_pmid(agent->metrics, pmid);
    wanted->fixed = wanted->metric.event ? NULL : fixed_by_pmid(agent, pmid);
    if (!wanted->fixed && !wanted->metric.event)
        return false;
    wanted->desc = wanted->fixed ? fixed_desc(agent, wanted->fixed) : metrics_desc(wanted->metric, pmid);
    return true;
}

int fetch_describe(struct agent *agent, pmID pmid, pmDesc *desc)
{
    struct wanted wanted;

    if (!resolve(agent, pmid, &wanted))
        return PM_ERR_PMID;
    *desc = wanted.desc;
    return 0;
}

/* A user needs the times of the machine's gaps to know what a count of their own covers. */
static enum role least_role_for(const struct wanted *wanted)
{
    if (wanted->fixed)
        return wanted->fixed->readers;
    return indoms_is_of_targets(scopes[wanted->metric.scope].indom) ||
                   wanted->metric.scope == SCOPE_SYSTEM_SINCE
               ? ROLE_USER
               : ROLE_READER;
}

/* Returns 1 if it can have values, or else 0 or an error. */
static int check(const struct fetch *fetch, pmID pmid, struct wanted *wanted)
{
    struct agent *agent = fetch->agent;

    if (!resolve(agent, pmid, wanted))
        return PM_ERR_PMID;
    if (agent->client->role < least_role_for(wanted))
        return PM_ERR_PERMISSION;
    if (wanted->fixed)
        return 1;

    /* A target that has ended keeps its totals when the event is turned off. */
    const struct evsel *evsel = evsels_find(&agent->collector->evsels, wanted->metric.event);
    if (evsel &&
        (evsel->on || (indoms_is_of_targets(scopes[wanted->metric.scope].indom) && !fetch->start_error)))
        return 1;
    /* An event that cannot count here is no error, or derived metrics would report one at each sample. */
    return wanted->metric.event->refusal ? 0 : fetch->start_error;
}

static bool read_total(struct collector *collector, struct metric metric, struct instance instance,
                       long double *number)
{
    switch (scopes[metric.scope].indom) {
    case INDOM_NONE:
        return aggr_system(collector, metric.event, number);
    case INDOM_CPU:
        return aggr_cpu(collector, metric.event, instance.id, number);
    case INDOM_SOCKET:
        return aggr_socket(collector, metric.event, instance.id, number);
    case INDOM_NODE:
        return aggr_node(collector, metric.event, instance.id, number);
    default:
        return aggr_target(collector, metric.event, instance.object, number);
    }
}

static bool read_coverage(struct collector *collector, struct metric metric, struct target *target,
                          pmAtomValue *value)
{
    const enum measure measure = scopes[metric.scope].measure;
    struct coverage coverage;

    if (target ? !coverage_of(collector, metric.event, target, &coverage)
               : !coverage_of_machine(collector, metric.event, &coverage))
        return false;
    if (measure == MEASURE_LACKS) {
        value->ul = coverage.lacks;
        return true;
    }
    if (measure == MEASURE_SINCE) {
        value->ull = coverage.since;
        return coverage.since > 0;
    }
    value->ull = measure == MEASURE_ENABLED ? coverage.enabled : coverage.running;
    return coverage.has_times;
}

static bool read_value(struct collector *collector, const struct wanted *wanted, struct instance instance,
                       pmAtomValue *value)
{
    long double number;

    if (scopes[wanted->metric.scope].measure != MEASURE_TOTAL)
        return read_coverage(collector, wanted->metric, instance.object, value);
    if (!read_total(collector, wanted->metric, instance, &number))
        return false;
    if (wanted->desc.type == PM_TYPE_DOUBLE)
        value->d = (double)number;
    else if (wanted->desc.type == PM_TYPE_64)
        value->ll = (int64_t)number;
    else
        value->ull = (uint64_t)(number < 0x1p64L ? number : fmodl(number, 0x1p64L));
    return true;
}

/* It may have run another user's program since it was listed, and the value then has some of that. */
static bool has_changed_hands(const struct agent *agent, const struct wanted *wanted,
                              struct instance instance)
{
    struct collector *collector = agent->collector;

    return agent->client->is_user &&
           indoms_is_of_targets(wanted->fixed ? wanted->fixed->indom : scopes[wanted->metric.scope].indom) &&
           !viewer_sees(&collector->viewer, &collector->targets, instance.object);
}

static int add_value(struct agent *agent, const struct wanted *wanted, struct instance instance,
                     struct values *values)
{
    pmAtomValue value;
    const int count = wanted->fixed ? status_value(agent, wanted->fixed, instance.object, &value)
                                    : read_value(agent->collector, wanted, instance, &value);

    if (count <= 0)
        return count;

    const bool fits = has_changed_hands(agent, wanted, instance) || values_add(values, instance.id, value);
    if (values->type == PM_TYPE_STRING)
        free(value.cp);
    return fits ? 0 : PM_ERR_TOOBIG;
}

/* Returns the bytes that it takes of the answer. An instance with no value takes time, so it counts too. */
static size_t fill(struct fetch *fetch, const struct wanted *wanted)
{
    struct agent *agent = fetch->agent;
    const struct instances *instances = wanted->instances;
    /* Records that have been taken cannot be put back. */
    const size_t room = wanted->desc.type == PM_TYPE_EVENT ? SIZE_MAX : fetch->bytes_left;
    const size_t least = instances->count * VALUE_BYTES;
    int error = least > room ? PM_ERR_TOOBIG : 0;
    struct values values = values_start(wanted->desc.pmid, wanted->desc.type,
                                        error < 0 ? 0 : instances->count, agent->is_daemon);

    for (size_t i = 0; i < instances->count && error == 0; i++) {
        error = add_value(agent, wanted, instances->all[i], &values);
        if (values.bytes > room ||
            ((i + 1) % VALUES_BETWEEN_LOOKS == 0 && reconcile_is_overdue(agent->collector)))
            error = PM_ERR_TOOBIG;
    }
    *wanted->place = values.set;
    if (error == 0)
        return MAX(values.bytes, least);
    values_free(values.set, agent->is_daemon);
    *wanted->place = values_none(wanted->desc.pmid, error);
    return 0;
}

/* A metric that is named again is not worked out again. */
static void copy(const struct fetch *fetch, const struct wanted *wanted, const pmValueSet *first,
                 size_t bytes)
{
    if (first->numval <= 0 || bytes > fetch->bytes_left) {
        *wanted->place = values_none(first->pmid, first->numval <= 0 ? first->numval : PM_ERR_TOOBIG);
        return;
    }

    struct values values =
        values_start(first->pmid, wanted->desc.type, (size_t)first->numval, fetch->agent->is_daemon);
    values_add_all(&values, first);
    *wanted->place = values.set;
}

static int compare_sizes(const void *a, const void *b)
{
    const struct wanted *left = a;
    const struct wanted *right = b;

    if (left->instances->count != right->instances->count)
        return left->instances->count < right->instances->count ? -1 : 1;
    return COMPARE(left->desc.pmid, right->desc.pmid);
}

/* The smallest come first, so that only the largest go without. */
static void fill_by_size(struct fetch *fetch, struct wanted *all, size_t count)
{
    const pmValueSet *first = NULL;
    size_t bytes = 0;

    qsort(all, count, sizeof(*all), compare_sizes);
    for (const struct wanted *wanted = all; wanted < all + count; wanted++) {
        if (first && first->pmid == wanted->desc.pmid) {
            copy(fetch, wanted, first, bytes);
        } else {
            bytes = fill(fetch, wanted);
            first = *wanted->place;
        }
        if ((*wanted->place)->numval > 0 || *wanted->place == first)
            fetch->bytes_left -= MIN(bytes, fetch->bytes_left);
    }
}

static void fill_all(struct fetch *fetch, int count, const pmID *pmids, pmValueSet **sets)
{
    static struct instance only = {(int)PM_IN_NULL, NULL};
    static const struct instances singular = {&only, 1, true};
    AUTO_FREE struct wanted *larger = alloc_resize(NULL, (size_t)count + 1, sizeof(*larger));
    size_t larger_count = 0;

    for (int i = 0; i < count; i++) {
        struct wanted wanted = {.place = &sets[i]};
        const int status = check(fetch, pmids[i], &wanted);

        if (status <= 0) {
            sets[i] = values_none(pmids[i], status);
            continue;
        }

        const enum indom indom = wanted.fixed ? wanted.fixed->indom : scopes[wanted.metric.scope].indom;
        wanted.instances =
            indom == INDOM_NONE ? &singular : indoms_select(fetch->agent, indom, fetch->profile);
        if (wanted.fixed || indom != INDOM_NONE)
            larger[larger_count++] = wanted;
        else
            fill(fetch, &wanted);
    }
    fill_by_size(fetch, larger, larger_count);
}

/* A client that asks for some CPUs interrupts no others. */
static void read_ahead(const struct fetch *fetch, int count, const pmID *pmids)
{
    struct agent *agent = fetch->agent;
    const bool has_profile =
        fetch->profile && (fetch->profile->state != PM_PROFILE_INCLUDE || fetch->profile->profile_len > 0);
    AUTO_CLEAR struct vec events = {0};

    for (int i = 0; i < count; i++) {
        const struct metric metric = metrics_by_pmid(agent->metrics, pmids[i]);
        const enum indom indom = scopes[metric.scope].indom;

        if (metric.event && (indom == INDOM_NONE || (!indoms_is_of_targets(indom) && !has_profile)))
            vec_append(&events, metric.event);
    }
    ahead_read(agent->collector, &events);
}

/* Only pmdaFetch() knows how the answer's time tells pmcd of new names. */
static void announce_names(const struct agent *agent, pmdaResult *result, pmdaExt *ext)
{
    pmID pmid = fixed_desc(agent, &fixed_metrics[PARAM_CPU]).pmid;
    pmdaResult *empty;

    pmdaExtSetFlags(ext, PMDA_EXT_NAMES_CHANGE);
    if (pmdaFetch(1, &pmid, &empty, ext) < 0)
        return;
    result->timestamp = empty->timestamp;
    free(empty->vset[0]);
}

/* A pmlogger that has connected again does not look for new names, and has missed what was announced. */
static bool may_be_logger_that_is_back(const struct agent *agent, int count, const pmID *pmids)
{
    struct client *client = agent->client;

    for (int i = 0; i < count && !client->knows_names && client->role >= ROLE_READER; i++) {
        if (pmids[i] == fixed_desc(agent, &fixed_metrics[CONTROL_HOLD_AGE]).pmid) {
            client->knows_names = true;
            return true;
        }
    }
    return false;
}

int fetch_metrics(struct agent *agent, int count, pmID *pmids, pmdaResult **result, pmdaExt *ext)
{
    const enum role role = agent_meet_client(agent, ext->e_context);
    const pmID records = fixed_desc(agent, &fixed_metrics[OVERFLOW_RECORDS]).pmid;
    struct fetch fetch = {.agent = agent, .profile = ext->e_prof, .bytes_left = ANSWER_BYTE_LIMIT};

    if (role >= ROLE_USER)
        start_begin_request(agent);
    if (role >= ROLE_READER)
        fetch.start_error = lease_for_fetch(agent, agent->client, count, pmids);
    *result = agent->result =
        alloc_resize(agent->result, 1, sizeof(pmdaResult) + (size_t)count * sizeof(pmValueSet *));
    **result = (pmdaResult){.numpmid = count};
    if (agent->names_changed || may_be_logger_that_is_back(agent, count, pmids))
        announce_names(agent, *result, ext);
    agent->names_changed = false;

    reconcile_begin_reading(agent->collector);
    if (role >= ROLE_READER && ahead_pays(agent->collector, (size_t)count))
        read_ahead(&fetch, count, pmids);
    fill_all(&fetch, count, pmids, (*result)->vset);
    for (int i = 0; i < count; i++)
        agent->client->follows_records = agent->client->follows_records || pmids[i] == records;
    records_release(agent);
    indoms_release(&agent->indoms);
    return 0;
}

void fetch_free_result(pmdaResult *result)
{
    for (pmValueSet **set = result->vset; set < result->vset + result->numpmid; set++)
        values_free(*set, true);
}
