#include "pmda/dispatch.h"

#include <dlfcn.h>

#include "pmda/client_stores.h"
#include "pmda/idle.h"
#include "pmda/requests.h"
#include "target/choice.h"

/* Several of PCP's callbacks have no parameter that could lead to it. */
static struct agent *agent;
static struct idle idle;

static int on_fetch(int count, pmID *pmids, pmdaResult **result, pmdaExt *ext)
{
    return fetch_metrics(agent, count, pmids, result, ext);
}

/* pmdaFetch() is used only to tell of new names. */
static int on_value(UNUSED pmdaMetric *metric, UNUSED unsigned int instance, UNUSED pmAtomValue *value)
{
    return PMDA_FETCH_NOVALUES;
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

static int on_desc(pmID pmid, pmDesc *desc, UNUSED pmdaExt *ext)
{
    return fetch_describe(agent, pmid, desc);
}

/* Catches up, if the client may see the instance domain. Some tell what runs and what is counted. */
static int open_indom(pmInDom indom, bool lists_all, const pmdaExt *ext)
{
    const unsigned int serial = pmInDom_serial(indom);
    const enum role role = agent_meet_client(agent, ext->e_context);
    const bool may_see =
        role >= (serial == INDOM_THRESHOLD || serial == INDOM_PROBLEM ? ROLE_READER : ROLE_USER);

    /* libpcp_pmda would log it. */
    if (serial >= INDOM_COUNT || indom != indoms_id(agent->domain, (enum indom)serial))
        return PM_ERR_INDOM;
    if (!may_see && serial != INDOM_CPU && serial != INDOM_SOCKET && serial != INDOM_NODE)
        return serial == INDOM_COMPONENT || serial == INDOM_DEFINITION ? 0 : PM_ERR_PERMISSION;
    start_begin_request(agent);
    if (serial == INDOM_PROCESS && lists_all)
        targets_rename(&agent->collector->targets);
    return 0;
}

static int on_instance(pmInDom indom, int instance, char *name, pmInResult **result, pmdaExt *ext)
{
    const int error = open_indom(indom, !name && instance == (int)PM_IN_NULL, ext);

    return error < 0 ? error
                     : indoms_answer(agent, (enum indom)pmInDom_serial(indom), instance, name, result, ext);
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

static int on_children(const char *name, int traverse, char ***names, int **statuses, pmdaExt *ext)
{
    metrics_trim(agent->metrics);
    return names_below(agent, agent_meet_client(agent, ext->e_context), name, traverse, names, statuses);
}

static int on_attribute(int context, int attribute, const char *value, UNUSED int length, UNUSED pmdaExt *ext)
{
    access_note_attribute(&agent->access, context, attribute, value);
    return 0;
}

static void on_end_context(int context)
{
    struct client *client = access_client(&agent->access, context);
    const bool was_user = client->has_stored_as_user;
    const uint64_t began = clock_now();

    client_end(agent, client);
    if (was_user)
        user_times_charge(&agent->users, client->identity.uid, began);
    agent->collector->viewer.owner = OWNER_UNSEEN;
    access_forget(&agent->access, context);
    agent->client = NULL;
}

static int on_label(int id, int type, pmLabelSet **labels, pmdaExt *ext)
{
    if (type == PM_LABEL_INSTANCES)
        return open_indom((pmInDom)id, true, ext) < 0
                   ? 0
                   : labels_of_indom(agent, (enum indom)pmInDom_serial((pmInDom)id), labels, ext);
    if (type == PM_LABEL_ITEM)
        labels_of_metric(agent, (pmID)id, labels);
    return pmdaLabel(id, type, labels, ext);
}

static int on_instance_label(pmInDom indom, UNUSED unsigned int instance, pmLabelSet **labels)
{
    return labels_of_instance(agent, indom, labels);
}

static void on_done(void)
{
    idle_until_request(&idle, agent);
}

int dispatch_start(pmdaInterface *dispatch, const char *config_path, bool is_daemon)
{
    struct reason why;

    if (!agent) {
        dispatch->status = agent_open(&agent, (unsigned int)dispatch->domain, config_path, &why);
        if (dispatch->status < 0) {
            pmNotifyErr(LOG_ERR, "%s", why.text);
            return dispatch->status;
        }
        start_serving(agent, is_daemon);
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
    for (pmInDom serial = 0; serial < INDOM_COUNT; serial++)
        agent->indoms.table[serial].it_indom = serial;
    pmdaInit(dispatch, agent->indoms.table, INDOM_COUNT, NULL, 0);
    return dispatch->status;
}

bool dispatch_can_use_bpf(void)
{
    return choice_can_use_bpf(&agent->collector->targets);
}

void dispatch_serve(pmdaInterface *dispatch, int signal_fd)
{
    idle = (struct idle){
        .request_fd = __pmdaInFd(dispatch), .signal_fd = signal_fd, .hotplug_fd = -1, .resume_fd = -1};
    dispatch->version.seven.store = on_store_in_daemon;
    pmdaSetResultCallBack(dispatch, fetch_free_result);
    pmdaSetDoneCallBack(dispatch, on_done);
    on_done();
    pmdaMain(dispatch);

    agent_close(agent);
    agent = NULL;
}

/* libpcp loads a DSO for a local context, and pmcd loads its own. Nothing that a client says can tell. */
static bool is_in_libpcp(const void *address)
{
    Dl_info caller;
    Dl_info libpcp;

    return dladdr(address, &caller) && dladdr((const void *)pmNewContext, &libpcp) &&
           caller.dli_fbase == libpcp.dli_fbase;
}

void papi_init(pmdaInterface *dispatch)
{
    pmdaDSO(dispatch, PMDA_INTERFACE_7, AGENT_NAME, NULL);
    if (dispatch->status < 0)
        return;
    pmdaSetCommFlags(dispatch, PMDA_FLAG_AUTHORIZE);
    if (dispatch_start(dispatch, NULL, false) == 0)
        agent->access.local = is_in_libpcp(__builtin_return_address(0));
}
