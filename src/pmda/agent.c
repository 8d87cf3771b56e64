#include "pmda/agent.h"

#include "base/alloc.h"
#include "catalog/components.h"
#include "catalog/lookup.h"
#include "counting/fit.h"

static void read_config(struct agent *agent, const char *path)
{
    struct reason why;
    char *pcp_account;

    agent->config_path =
        path ? alloc_text(path) : alloc_format("%s/papi/papi.conf", pmGetConfig("PCP_SYSCONF_DIR"));
    config_read(&agent->config, agent->config_path, path != NULL, &agent->access, &agent->problems);
    if (!agent->config.names_readers) {
        pmGetUsername(&pcp_account);
        access_grant(&agent->access, pcp_account, ROLE_READER, &why);
    }
}

static void read_catalog(struct agent *agent)
{
    char *ids_path = alloc_format("%s/config/pmda/hwpapi.ids", pmGetConfig("PCP_VAR_DIR"));
    struct list warnings = {0};

    agent->catalog = catalog_new(agent->host, &warnings);
    list_for_each (const char, warning, &warnings)
        pmNotifyErr(LOG_WARNING, "%s", warning);
    list_free_items(&warnings);

    agent->metrics = metrics_new(agent->catalog, agent->domain, ids_path);
    free(ids_path);
}

int agent_open(struct agent **opened, unsigned int domain, const char *config_path, struct reason *why)
{
    const char *sysfs = secure_getenv("PMDAPAPI_SYSFS");
    struct host *host;
    int error = components_start(why);

    if (error < 0 || (error = host_open(&host, sysfs ? sysfs : "/sys", why)) < 0)
        return error;

    struct agent *agent = alloc_array(1, sizeof(*agent));
    agent->domain = domain;
    agent->host = host;
    read_config(agent, config_path);
    read_catalog(agent);
    agent->counters = counters_new(agent->config.engine, host, &monotonic_clock, agent->config.settings);
    indoms_init(&agent->indoms);

    if (counters_check_engine(agent->counters, why) < 0)
        list_append(&agent->problems, alloc_text(why->text));
    *opened = agent;
    return 0;
}

static void forget_tree(struct agent *agent)
{
    if (agent->tree)
        pmdaTreeRelease(agent->tree);
    agent->tree = NULL;
}

void agent_close(struct agent *agent)
{
    forget_tree(agent);
    indoms_clear(&agent->indoms);
    counters_free(agent->counters);
    metrics_free(agent->metrics);
    catalog_free(agent->catalog);
    host_close(agent->host);
    access_clear(&agent->access);
    list_free_items(&agent->problems);
    config_clear(&agent->config);
    free(agent->config_path);
    free(agent->help);
    free(agent);
}

void agent_publish(struct agent *agent, const struct list *events)
{
    struct list unlisted = {0};

    list_for_each (const struct event, event, events) {
        if (event->listed)
            continue;
        list_append(&unlisted, event);
        if (counters_is_on(agent->counters, event)) {
            catalog_list(agent->catalog, event);
            forget_tree(agent);
            agent->names_changed = true;
        }
    }
    metrics_save_ids(agent->metrics, &unlisted);
    list_clear(&unlisted);
}

int agent_enable(struct agent *agent, const char *text, struct reason *why)
{
    struct list events = {0};
    int error = lookup_list(agent->catalog, text, &events, why);

    if (error == 0 && (error = counters_enable(agent->counters, &events, why)) == 0)
        agent_publish(agent, &events);
    list_clear(&events);
    return error;
}

void agent_start(struct agent *agent)
{
    const struct list none = {0};
    struct reason why;

    counters_refresh(agent->counters);
    list_for_each (const struct start_line, line, &agent->config.start)
        if (agent_enable(agent, line->events, &why) < 0)
            config_report(&agent->problems, agent->config_path, line->number, why.text);
    metrics_save_ids(agent->metrics, &none);

    list_for_each (const char, problem, &agent->problems)
        pmNotifyErr(LOG_WARNING, "%s", problem);
    if (agent->problems.count > 0)
        reason_set(&agent->error, 0, "%s", (const char *)agent->problems.items[0]);
}

void agent_check(struct agent *agent)
{
    struct list events = {0};
    struct reason why;

    list_for_each (const struct start_line, line, &agent->config.start) {
        const size_t count_before = events.count;
        int error = lookup_list(agent->catalog, line->events, &events, &why);

        for (size_t i = count_before; i < events.count && error == 0; i++)
            error = event_check(events.items[i], &why);
        if (error == 0 && !agent->config.settings.multiplex)
            error = fit_check(agent->host, &events, &why);
        if (error < 0) {
            config_report(&agent->problems, agent->config_path, line->number, why.text);
            events.count = count_before;
        }
    }
    list_clear(&events);
}
