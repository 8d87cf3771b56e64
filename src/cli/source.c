#include "cli/source.h"

#include <stdarg.h>

#include "cli/archives.h"
#include "cli/connect.h"
#include "cli/output.h"
#include "cli/replay.h"

static int context_type;
static const char *context_name;
static void *known_metrics; /* of a pmcd */
static unsigned int rights = RIGHT_TO_READ;

static struct vec histories;
static struct window span;
static struct history *history; /* that is being read, or NULL for a pmcd */
static double replay_from;

bool source_is_archive(void)
{
    return context_type == PM_CONTEXT_ARCHIVE;
}

bool source_is_local(void)
{
    return text_after(context_name, "local:") || text_after(context_name, "unix:");
}

static bool has_right(enum right right)
{
    return rights & right;
}

bool source_is_user(void)
{
    return has_right(RIGHT_TO_MEASURE) && !has_right(RIGHT_TO_CONTROL);
}

bool source_is_confined(void)
{
    return source_is_user() && !has_right(RIGHT_TO_READ);
}

int source_explain_no_rights(const char *right, struct reason *why)
{
    if (!source_is_local())
        return reason_set(
            why, PM_ERR_PERMISSION,
            "no permission to %s: pmcd knows who you are only on its unix socket, so run this on "
            "that host without -h",
            right);
    return reason_set(
        why, PM_ERR_PERMISSION,
        "no permission to %s: run this as root, or have your user added to %s under [access] in "
        "papi.conf%s",
        right, right, has_right(RIGHT_TO_MEASURE) ? "" : "; for your own work, measure is enough");
}

void source_check(int status)
{
    struct reason why;

    if (status == PM_ERR_PERMISSION) {
        source_explain_no_rights("read", &why);
        output_fail("%s", why.text);
    }
    /* pmcd gives the second to the request in which it finds the agent dead. */
    if (status == PM_ERR_NOAGENT || status == PM_ERR_AGAIN)
        output_fail(
            "pmcd runs, but the papi agent (hwpapi) does not; see hwpapi.log in pmcd's log folder, and "
            "restart pmcd");
    if (status == PM_ERR_IPC || status == PM_ERR_TIMEOUT || status == PM_ERR_EOF || status == -ECONNRESET ||
        status == -EPIPE || status == PM_ERR_NOTCONN)
        output_fail("the connection to pmcd or to its papi agent is lost (%s)", pmErrStr(status));
}

static void check_agent(void)
{
    const int status = pmLookupName(1, (const char *[]){"papi.available.version"}, &(pmID){0});

    source_check(status);
    if (status < 0)
        output_fail("pmcd runs, but the papi agent is not installed in it; run the agent's Install");
    /* pmcd keeps the names of an agent that has gone. */
    if (!source_find("papi.available.version"))
        source_check(PM_ERR_NOAGENT);
    free(source_fetch_text("papi.available.version"));

    const struct metric *metric = source_find("papi.client.rights");
    AUTO_FREE_RESULT pmResult *result = metric ? source_fetch(&VEC_OF(metric)) : NULL;
    if (result_values(result, metric))
        rights = (unsigned int)result_number(result, metric, 0);
}

static void choose_zone(const pmOptions *options)
{
    if (options->timezone && pmNewZone(options->timezone) < 0)
        output_fail("%s is no time zone", reason_quote(options->timezone).text);
    if (!options->tzflag || !history)
        return;

    const int context =
        pmNewContext(PM_CONTEXT_ARCHIVE, ((const struct archive *)history->archives.items[0])->path);
    pmNewContextZone();
    pmDestroyContext(context);
}

static void open_archives(const char *list, pmOptions *options)
{
    char *error = NULL;

    /* libpcp would bind each derived metric to each archive, and none is used here. */
    setenv("PCP_DERIVED_CONFIG", "", 1);
    archives_find(list, &histories);
    span = (struct window){NAN, NAN};
    vec_for_each (struct history, other, &histories) {
        const struct window own = history_span(other);

        span = (struct window){fmin(span.start, own.start), fmax(span.finish, own.finish)};
        history = history || other->archives.count == 0 ? history : other;
    }
    choose_zone(options);

    const pcp_time first = source_time(span.start);
    const pcp_time last = source_time(span.finish);
    if (pmParseTimeWindow(options->start_optarg, options->finish_optarg, NULL, options->origin_optarg, &first,
                          &last, &options->start, &options->finish, &options->origin, &error) < 0) {
        fputs(error, stderr);
        output_fail("the time window cannot be used");
    }
}

static void open_pmcd(const char *name, pmOptions *options)
{
    const int context = connect_to_pmcd(name);

    if (context < 0)
        output_fail("pmcd does not answer at %s (%s); is it running?", name, pmErrStr(context));
    if (pmGetContextOptions(context, options) < 0 || options->errors) {
        pmflush();
        output_fail("the time window or the time zone cannot be used");
    }
    check_agent();
}

struct window source_open(int type, const char *name, pmOptions *options)
{
    context_type = type;
    context_name = name;
    (source_is_archive() ? open_archives : open_pmcd)(name, options);

    /* -O moves the start within the window. */
    const struct window window = {
        options->start_optarg || options->origin_optarg ? source_seconds(&options->origin) : 0,
        options->finish_optarg ? source_seconds(&options->finish) : INFINITY};
    if (history)
        source_use_history(history, window.start);
    return window;
}

const struct vec *source_histories(void)
{
    return &histories;
}

void source_use_history(struct history *next, double from)
{
    history = next;
    replay_from = from;
    replay_start(history, from);
}

const char *source_host(void)
{
    return history ? history->host : pmGetContextHostName(pmWhichContext());
}

char *source_date(double time)
{
    struct tm parts;
    char date[64];

    strftime(date, sizeof(date), "%F %T %Z", pmLocaltime(&(time_t){(time_t)time}, &parts));
    return alloc_text(date);
}

struct window source_span(void)
{
    return span;
}

void source_need_this_machine(void)
{
    if (!source_is_local())
        output_fail(
            "this reads the processes of the machine that it runs on; run it on that host without -h");
}

struct metric *source_find(const char *format, ...)
{
    struct metric found = {0};
    va_list arguments;
    pmID pmid;

    va_start(arguments, format);
    if (vasprintf(&found.name, format, arguments) < 0)
        abort();
    va_end(arguments);

    struct metric *known = tree_find(history ? &history->by_name : &known_metrics, &found, tree_by_name);
    int status = known || history ? PM_ERR_NAME : pmLookupName(1, (const char **)&found.name, &pmid);
    if (status >= 0)
        status = pmLookupDesc(pmid, &found.desc);
    source_check(status);
    if (status >= 0)
        return tree_add(&known_metrics, ALLOC_COPY(found), tree_by_name);
    free(found.name);
    return known;
}

struct metric *source_need(const char *name)
{
    struct metric *metric = source_find("%s", name);

    if (!metric)
        output_fail("there is no metric %s: %s", name,
                    source_is_archive() ? "pmlogger did not record it"
                                        : "the papi agent is older than this command; run its Install again");
    return metric;
}

static pmID pmid_to_ask_about(const struct metric *metric)
{
    if (history)
        replay_open_with(metric);
    return metric->desc.pmid;
}

char *source_summary(const struct metric *metric)
{
    char *text;

    return pmLookupText(pmid_to_ask_about(metric), PM_TEXT_ONELINE, &text) >= 0 ? text : NULL;
}

double source_label(const struct metric *metric, const char *name)
{
    pmLabelSet *set = NULL;
    const int count = pmGetItemLabels(pmid_to_ask_about(metric), &set);
    double value = NAN;

    source_check(count);
    if (count <= 0)
        return NAN;
    for (const pmLabel *label = set->labels; label < set->labels + set->nlabels; label++)
        if (label->namelen == strlen(name) && memcmp(set->json + label->name, name, label->namelen) == 0)
            value = (double)strtol(set->json + label->value, NULL, 10);
    pmFreeLabelSets(set, count);
    return value;
}

char *source_own_name(const struct metric *metric)
{
    char *name;
    const int status = pmNameID(pmid_to_ask_about(metric), &name);

    source_check(status);
    return status < 0 ? alloc_text(metric->name) : name;
}

void source_list_below(const char *name, struct vec *names)
{
    source_list_selection(name, NULL, names);
}

void source_list_selection(const char *name, const char *selection, struct vec *names)
{
    AUTO_FREE char *walked = selection ? alloc_format("%s.%s", name, selection) : alloc_text(name);
    AUTO_FREE_ITEMS struct vec in_full = {0};

    if (!history)
        source_check(pmTraversePMNS_r(walked, text_append_copy, &in_full));
    vec_for_each (const struct metric, metric, history ? &history->metrics : &(struct vec){0})
        if (strncmp(metric->name, walked, strlen(walked)) == 0 && metric->name[strlen(walked)] == '.')
            text_append_copy(metric->name, &in_full);
    vec_for_each (const char, full, &in_full)
        if (strlen(full) > strlen(name))
            vec_append(names, alloc_text(full + strlen(name) + 1));
}

void source_instances(const struct metric *metric, struct vec *instances)
{
    AUTO_FREE int *ids = NULL;
    AUTO_FREE char **names = NULL;
    const int count = pmGetInDom(metric->desc.indom, &ids, &names);

    source_check(count);
    for (int i = 0; i < count; i++) {
        const size_t size = strlen(names[i]) + 1;
        struct instance *instance = alloc_array(1, sizeof(*instance) + size);

        instance->id = ids[i];
        memcpy(instance->name, names[i], size);
        vec_append(instances, instance);
    }
}

void source_only_instances(const struct metric *metric, int *ids, size_t count)
{
    pmDelProfile(metric->desc.indom, 0, NULL);
    pmAddProfile(metric->desc.indom, (int)count, ids);
}

static pmResult *fetch_from_pmcd(const struct vec *metrics)
{
    AUTO_FREE pmID *pmids = alloc_array(metrics->count + 1, sizeof(*pmids));
    pmResult *result;
    int count = 0;

    vec_for_each (struct metric, metric, metrics) {
        if (metric) {
            metric->place = count;
            pmids[count++] = metric->desc.pmid;
        }
    }

    const int status = pmFetch(count, pmids, &result);
    source_check(status);
    if (status < 0)
        output_fail("the metrics cannot be read (%s)", pmErrStr(status));
    for (int i = 0; i < result->numpmid; i++)
        source_check(result->vset[i]->numval);
    return result;
}

pmResult *source_fetch(const struct vec *metrics)
{
    pmResult *result = history ? replay_fetch(metrics) : fetch_from_pmcd(metrics);

    if (result)
        pmSortInstances(result);
    return result;
}

bool source_follows_break(void)
{
    return history && replay_follows_break();
}

const struct metric *source_first_with_value(const struct vec *metrics)
{
    const struct metric *found = NULL;

    for (pmResult *result; metrics->count > 0 && !found && (result = source_fetch(metrics));
         pmFreeResult(result))
        vec_for_each (const struct metric, metric, metrics)
            found = found || !result_values(result, metric) ? found : metric;
    replay_start(history, replay_from);
    return found;
}

void source_each_result(const struct vec *metrics, void (*take)(void *context, const pmResult *result),
                        void *context)
{
    if (history)
        replay_start(history, 0);
    for (bool goes_on = true; goes_on;) {
        AUTO_FREE_RESULT pmResult *result = source_fetch(metrics);

        if (result)
            take(context, result);
        goes_on = result && source_is_archive();
    }
    if (history)
        replay_start(history, replay_from);
}

char *source_fetch_text(const char *name)
{
    const struct metric *metric = source_need(name);
    AUTO_FREE_RESULT pmResult *result = source_fetch(&VEC_OF(metric));
    char *text = result_text(result, metric, 0);

    if (!text)
        output_fail("the papi agent gives no value for %s", name);
    return text;
}
