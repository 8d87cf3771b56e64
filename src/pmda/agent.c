#include "pmda/agent.h"

#include "config/cpu_folder.h"
#include "config/problem.h"
#include "events/components.h"
#include "events/cpu_files.h"
#include "events/gather.h"
#include "events/table_index.h"
#include "stat/control.h"
#include "stat/reconcile.h"
#include "sys/cpu_model.h"
#include "target/choice.h"

void agent_read_config(const struct agent *agent, struct config *config, struct vec *problems)
{
    AUTO_FREE char *default_path = alloc_format("%s/papi/papi.conf", pmGetConfig("PCP_SYSCONF_DIR"));
    char *pcp_account;

    config_read(config, agent->config_path ? agent->config_path : default_path, agent->config_path != NULL,
                problems);
    if (config->cpus.end > 0 && cpu_list_common(host_online(agent->host), &config->cpus).end == 0) {
        config_report(config, problems, config->cpus_line,
                      "none of these CPUs is online, so all are counted");
        config->cpus = (struct cpu_list){0};
    }
    pmGetUsername(&pcp_account);
    grants_add(&config->grants, pcp_account, config->names_readers ? ROLE_ANYONE : ROLE_READER, 0,
               &(struct reason){""});
}

void agent_report_definitions(struct agent *agent)
{
    vec_for_each (const struct definition, definition, &agent->config.definitions.all) {
        if (!definition->faulty || definition->line == 0)
            continue;

        AUTO_FREE char *sentence = config_explain_definition(definition, definition->refusal);
        config_report(&agent->config, &agent->problems, definition->line, sentence);
    }
}

struct catalog *agent_new_catalog(const struct agent *agent, struct vec *warnings, struct vec *problems)
{
    AUTO_FREE char *model = cpu_model_of_tables(agent->host);
    struct catalog *catalog = catalog_new(agent->host, warnings);

    catalog->tables = table_index_new(pmGetConfig("PCP_SYSCONF_DIR"), model);
    cpu_files_apply(&agent->config.cpu_files, catalog, problem_report, problems);
    return catalog;
}

static void read_catalog(struct agent *agent)
{
    AUTO_FREE char *ids_path = alloc_format("%s/config/pmda/hwpapi.ids", pmGetConfig("PCP_VAR_DIR"));
    AUTO_FREE char *cpus_folder = alloc_format("%s/papi/cpus", pmGetConfig("PCP_SYSCONF_DIR"));
    AUTO_FREE_ITEMS struct vec warnings = {0};

    cpu_folder_read(cpus_folder, &agent->config.cpu_files, &agent->lasting_problems);
    agent->catalog = agent_new_catalog(agent, &warnings, &agent->lasting_problems);
    vec_for_each (const char, warning, &warnings)
        pmNotifyErr(LOG_WARNING, "%s", warning);

    agent->tables_stamp = table_index_stamp(agent->catalog->tables);
    resolve_definitions(&agent->config.definitions, agent->catalog);
    agent->metrics = metrics_new(agent->catalog, agent->domain, ids_path);
}

int agent_open(struct agent **opened, unsigned int domain, const char *config_path, struct reason *why)
{
    const char *sysfs = secure_getenv("PMDAPAPI_SYSFS");
    struct host *host = NULL;
    int error = components_start(why);

    if (error == 0)
        error = host_open(&host, sysfs ? sysfs : "/sys", why);
    if (error < 0)
        return error;

    struct agent *agent = ALLOC(struct agent, .domain = domain, .config_path = config_path, .host = host);
    agent_read_config(agent, &agent->config, &agent->problems);
    grants_look_up(&agent->config.grants, &(struct vec){0});
    if (agent->config.cpus.end > 0)
        host_restrict(host, &agent->config.cpus);
    read_catalog(agent);
    agent->access.grants = &agent->config.grants;
    agent->collector =
        collector_new(agent->config.uses_eventsets ? &papi_eventset_backend : &perf_cpu_backend, host,
                      (struct collector_settings){agent->config.lease_seconds, agent->config.multiplex,
                                                  agent->config.attribution});
    catalog_list_impliable(agent->catalog, &agent->collector->impliable);
    reconcile_start(agent->collector);

    if (collector_check_engine(agent->collector, why) < 0)
        vec_append(&agent->lasting_problems, alloc_text(why->text));
    if (choice_check(&agent->collector->targets, why) < 0)
        vec_append(&agent->lasting_problems, alloc_text(why->text));
    text_append_copies(&agent->problems, &agent->lasting_problems);
    agent_report_definitions(agent);
    *opened = agent;
    return 0;
}

static void drop_tree(struct agent *agent, pmdaNameSpace **tree)
{
    if (*tree)
        pmdaTreeRelease(*tree);
    *tree = NULL;
    agent->names_changed = true;
}

void agent_note_new_names(struct agent *agent)
{
    drop_tree(agent, &agent->tree);
    drop_tree(agent, &agent->coverage_tree);
}

void agent_close(struct agent *agent)
{
    agent_note_new_names(agent);
    if (agent->serves)
        metrics_save_ids(agent->metrics, &(struct vec){0}, true);
    reconcile_close_all(agent->collector);
    collector_free(agent->collector);
    metrics_free(agent->metrics);
    catalog_free(agent->catalog);
    host_close(agent->host);
    access_clear(&agent->access);
    user_times_clear(&agent->users);
    steps_clear(&agent->start);
    remember_clear(&agent->remember);
    vec_free_items(&agent->lasting_problems);
    vec_free_items(&agent->problems);
    config_clear(&agent->config);
    free(agent->help);
    free(agent->result);
    free(agent);
}

/* pmlogger then lists again what is on. */
static void announce_enabled(struct agent *agent)
{
    vec_for_each (struct evsel, evsel, &agent->collector->evlist.evsels) {
        if (evsel->is_private ||
            (evsel->announced == evsel->named && evsel->announced_in == evsel->started_in))
            continue;
        evsel->announced = evsel->named;
        evsel->announced_in = evsel->started_in;
        drop_tree(agent, &agent->coverage_tree);
    }
}

void agent_publish(struct agent *agent, const struct vec *events)
{
    AUTO_CLEAR struct vec unlisted = {0};

    vec_for_each (const struct event, event, events) {
        if (event->listed)
            continue;
        vec_append(&unlisted, event);

        const struct evsel *evsel = evsels_find_on(&agent->collector->evsels, event);
        if (evsel && !evsel->is_private) {
            catalog_list(agent->catalog, event);
            agent_note_new_names(agent);
        }
    }
    announce_enabled(agent);
    if (agent->serves)
        metrics_save_ids(agent->metrics, &unlisted, false);
}

int agent_keep(struct agent *agent, const struct vec *events, bool for_user, struct reason *why)
{
    const size_t limit = for_user ? CATALOG_READER_LIMIT : CATALOG_CONTROLLER_LIMIT;
    int error = 0;

    for (size_t i = 0; i < events->count && error == 0; i++)
        error = catalog_keep(agent->catalog, events->items[i], limit, why);
    return error;
}

int agent_enable_selection(struct agent *agent, const struct selection *selection, bool is_stored,
                           struct reason *why)
{
    int error = agent_keep(agent, &selection->events, false, why);

    if (error == 0)
        error = collector_enable(agent->collector, selection, why);
    if (error < 0)
        return error;
    vec_for_each (const struct event, event, &selection->events)
        evsels_find(&agent->collector->evsels, event)->is_stored |= is_stored;
    agent_publish(agent, &selection->events);
    return 0;
}

int agent_enable(struct agent *agent, const char *text, bool is_stored, struct reason *why)
{
    AUTO_CLEAR_SELECTION struct selection selection = {0};
    const int error = gather_text(&agent->config.definitions, text, &selection, why);

    return error < 0 ? error : agent_enable_selection(agent, &selection, is_stored, why);
}

int agent_set_thresholds(struct agent *agent, const struct vec *events, const uint64_t *periods,
                         bool is_stored, struct reason *why)
{
    int error = agent_keep(agent, events, false, why);

    if (error == 0)
        error = collector_set_thresholds(agent->collector, events, periods, why);
    if (error < 0)
        return error;
    vec_for_each (const struct event, event, events)
        if (periods[event_index] > 0)
            collector_find_threshold(agent->collector, event)->is_stored = is_stored;
    agent_publish(agent, events);
    return 0;
}

static void take_accounts(struct agent *agent)
{
    if (grants_take_answers(&agent->config.grants, agent->config.path, &agent->problems))
        access_forget_roles(&agent->access);
}

enum role agent_meet_client(struct agent *agent, int context)
{
    take_accounts(agent);

    const enum role role = access_role(&agent->access, context);
    struct collector *collector = agent->collector;
    struct client *client = agent->client = access_client(&agent->access, context);

    collector->viewer = (struct viewer){role == ROLE_CONTROLLER, role >= ROLE_READER,
                                        client->is_user ? OWNER_OF_UID(client->identity.uid) : OWNER_UNSEEN,
                                        &client->targets};
    collector->view++;
    vec_for_each (const struct event, event, client->is_user ? &client->events : &(struct vec){0})
        evsels_find(&collector->evsels, event)->shown_in = collector->view;
    return role;
}

void agent_take_changes(struct agent *agent)
{
    struct vec *ended = &agent->collector->holds.ended;

    take_accounts(agent);
    for (; agent->logged_problems < agent->problems.count; agent->logged_problems++)
        pmNotifyErr(LOG_WARNING, "%s", (const char *)agent->problems.items[agent->logged_problems]);
    vec_for_each (const char, sentence, ended)
        pmNotifyErr(LOG_INFO, "%s", sentence);
    vec_free_items(ended);
    remember_follow(agent);
}
