#include "pmda/dispatch.h"

#include "pmda/fixed.h"
#include "pmda/idle.h"
#include "pmda/requests.h"
#include "pmda/start.h"
#include "util/text.h"

/* Several of PCP's callbacks have no parameter that could lead to it. */
static struct agent *agent;

static int on_fetch(int count, pmID *pmids, pmdaResult **result, pmdaExt *ext)
{
    return fetch_metrics(agent, count, pmids, result, ext);
}

static int on_value(pmdaMetric *metric, unsigned int instance, pmAtomValue *value)
{
    return fetch_value(agent, metric->m_desc.pmid, instance, value);
}

static int on_store(pmdaResult *result, pmdaExt *ext)
{
    metrics_trim(agent->metrics);
    return store_metrics(agent, result, ext->e_context);
}

static int on_store_in_daemon(pmdaResult *result, pmdaExt *ext)
{
    const int error = on_store(result, ext);

    pcp_free_stored_values(result);
    return error;
}

/* libpcp_pmda has no table of our metrics, so it also asks this during a fetch. */
static int on_desc(pmID pmid, pmDesc *desc, UNUSED pmdaExt *ext)
{
    const struct fixed_metric *fixed = fixed_by_pmid(agent, pmid);
    const struct metric metric = metrics_by_pmid(agent->metrics, pmid);

    if (!fixed && !metric.event)
        return PM_ERR_PMID;
    *desc = fixed ? fixed_desc(agent, fixed) : metrics_desc(metric, pmid);
    return 0;
}

static void refresh_instances(void)
{
    counters_refresh(agent->counters);
    indoms_refresh(agent);
}

/* Their instances tell what runs on the machine. */
static bool is_hidden(pmInDom indom, const pmdaExt *ext)
{
    return (pmInDom_serial(indom) == INDOM_PROCESS || pmInDom_serial(indom) == INDOM_CGROUP) &&
           access_role(&agent->access, ext->e_context) < ROLE_READER;
}

static int on_instance(pmInDom indom, int instance, char *name, pmInResult **result, pmdaExt *ext)
{
    char padded[16];
    uint32_t pid;

    if (is_hidden(indom, ext))
        return PM_ERR_PERMISSION;
    /* As for proc.*, a PID alone names its instance. */
    if (name && indom == indoms_id(agent->domain, INDOM_PROCESS) && text_to_u32(name, &pid)) {
        pmsprintf(padded, sizeof(padded), "%06u", pid);
        name = padded;
    }
    refresh_instances();
    return pmdaInstance(indom, instance, name, result, ext);
}

/* A help file given with -h overrides the built-in text. */
static int on_text(int id, int type, char **text, pmdaExt *ext)
{
    if (ext->e_helptext && pmdaText(id, type, text, ext) == 0)
        return 0;
    return help_text(agent, (unsigned int)id, type, text);
}

static int on_pmid(const char *name, pmID *pmid, UNUSED pmdaExt *ext)
{
    metrics_trim(agent->metrics);
    return names_to_pmid(agent, name, pmid);
}

static int on_name(pmID pmid, char ***names, UNUSED pmdaExt *ext)
{
    return names_of_pmid(agent, pmid, names);
}

static int on_children(const char *name, int traverse, char ***names, int **statuses, UNUSED pmdaExt *ext)
{
    metrics_trim(agent->metrics);
    return names_below(agent, name, traverse, names, statuses);
}

static int on_attribute(int context, int attribute, const char *value, UNUSED int length, UNUSED pmdaExt *ext)
{
    access_note_attribute(&agent->access, context, attribute, value);
    return 0;
}

static void on_end_context(int context)
{
    access_forget(&agent->access, context);
}

static int on_label(int id, int type, pmLabelSet **labels, pmdaExt *ext)
{
    if (type == PM_LABEL_INSTANCES && is_hidden((pmInDom)id, ext))
        return 0;
    if (type == PM_LABEL_ITEM)
        labels_of_metric(agent, (pmID)id, labels);
    else if (type == PM_LABEL_INSTANCES)
        refresh_instances();
    return pmdaLabel(id, type, labels, ext);
}

static int on_instance_label(pmInDom indom, unsigned int instance, pmLabelSet **labels)
{
    return labels_of_instance(agent, indom, instance, labels);
}

static void on_done(void)
{
    idle_until_request(&agent->idle, agent->counters);
}

static int attach(pmdaInterface *dispatch, const char *config_path)
{
    struct reason why;

    if (!agent) {
        dispatch->status = agent_open(&agent, (unsigned int)dispatch->domain, config_path, &why);
        if (dispatch->status < 0) {
            pmNotifyErr(LOG_ERR, "%s", why.text);
            return dispatch->status;
        }
        start_serving(agent);
    }

    dispatch->version.seven.fetch = on_fetch;
    dispatch->version.seven.store = on_store;
    dispatch->version.seven.desc = on_desc;
    dispatch->version.seven.instance = on_instance;
    dispatch->version.seven.text = on_text;
    dispatch->version.seven.pmid = on_pmid;
    dispatch->version.seven.name = on_name;
    dispatch->version.seven.children = on_children;
    dispatch->version.seven.attribute = on_attribute;
    dispatch->version.seven.label = on_label;
    pmdaSetFetchCallBack(dispatch, on_value);
    pmdaSetLabelCallBack(dispatch, on_instance_label);
    pmdaSetEndContextCallBack(dispatch, on_end_context);
    pmdaInit(dispatch, agent->indoms.table, INDOM_COUNT, NULL, 0);
    return dispatch->status;
}

int dispatch_serve(pmdaInterface *dispatch, const char *config_path)
{
    const int error = attach(dispatch, config_path);

    if (error < 0)
        return error;
    agent->idle = (struct idle){.host = agent->host, .request_fd = __pmdaInFd(dispatch), .hotplug_fd = -1};
    dispatch->version.seven.store = on_store_in_daemon;
    pmdaSetDoneCallBack(dispatch, on_done);
    on_done();
    pmdaMain(dispatch);

    agent_close(agent);
    agent = NULL;
    return 0;
}

void papi_init(pmdaInterface *dispatch)
{
    pmdaDSO(dispatch, PMDA_INTERFACE_7, AGENT_NAME, NULL);
    if (dispatch->status < 0)
        return;
    pmdaSetCommFlags(dispatch, PMDA_FLAG_AUTHORIZE);
    attach(dispatch, NULL);
}
