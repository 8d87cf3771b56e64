#include "events/cpu_files.h"
#include "pmda/agent.h"
#include "stat/aggr.h"
#include "stat/limits.h"
#include "stat/problems.h"
#include "stat/reconcile.h"
#include "target/choice.h"

/* In this time the kernel gives a turn to dozens of groups. */
#define TRIAL (250 * MILLISECOND)

static void print_settings(const struct agent *agent)
{
    const struct event *instructions = catalog_find(agent->catalog, "TOT_INS");
    struct reason why;
    size_t listed = 0;

    vec_for_each (const struct event, event, &agent->catalog->events)
        listed += event->listed;
    printf("engine = %s\nauto_enable = %u\nmultiplex = %s\nremember = %s\n",
           agent->config.uses_eventsets ? "eventset" : "perf", agent->config.lease_seconds,
           agent->config.multiplex ? "yes" : "no", agent->config.remembers ? "yes" : "no");
    choice_describe(&agent->collector->targets, &why);
    printf("attribution = %s (%s)\n", config_name_attribution(agent->config.attribution), why.text);
    if (agent->config.cpus.end > 0) {
        AUTO_FREE char *cpus = cpu_list_text(&agent->config.cpus);

        printf("cpus = %s\n", cpus);
    }
    grants_print(&agent->config.grants, stdout);
    printf("%zu events count here, on %u hardware counters\n", listed,
           catalog_usable_counters(agent->catalog));

    AUTO_FREE char *models = cpu_files_describe(&agent->config.cpu_files, agent->host);
    fputs(models, stdout);
    if (instructions && event_check(instructions, &why) < 0)
        printf("%s\n", why.text);
}

static void print_definitions(const struct agent *agent)
{
    puts("\nGroups and aliases");
    vec_for_each (const struct definition, definition, &agent->config.definitions.all) {
        AUTO_FREE char *outcome = definition_describe(definition);

        printf("  %s%s %s\n", definition->name, definition->refusal ? " does not count:" : " =", outcome);
    }
}

static void print_events(struct agent *agent)
{
    AUTO_CLEAR struct vec evsels = {0};
    struct reason words;

    evlist_list(&agent->collector->evlist, &evsels);
    puts(evsels.count > 0 ? "\nEvents at start" : "\nNo event is on at start");
    if (evsels.count == 0)
        return;

    for (const uint64_t end = clock_now() + TRIAL; clock_now() < end;) {
        nanosleep(&(struct timespec){.tv_nsec = TRIAL / 5}, NULL);
        reconcile_begin_request(agent->collector);
    }
    reconcile_begin_reading(agent->collector);
    vec_for_each (const struct evsel, evsel, &evsels) {
        aggr_event_state(agent->collector, evsel->event, &words);
        printf("  %s (%s): %s\n", evsel->named->name, reason_quote(evsel->named->spelling).text, words.text);
    }
    puts(limits_check_fit(agent->collector, limits_present(agent->collector), &words) < 0
             ? "The set needs multiplexing"
             : "The set needs no multiplexing");
}

static void print_targets(struct targets *targets)
{
    const bool has_processes = targets->perproc_asker != ASKER_NOBODY;
    AUTO_CLEAR struct vec matches = {0}; /* a rule, for each cgroup that it matches */

    if (targets->rules.all.count + targets->live_processes + targets->watches.all.count > 0 || has_processes)
        puts("\nAttached at start");
    if (has_processes)
        puts("  all processes");
    targets_for_each (target, targets)
        if (target->kind == TARGET_CGROUP)
            cgroup_tree_owners(targets->cgroups, target->cgroup, &matches);
    vec_for_each (const struct rule, rule, &targets->rules.all) {
        size_t count = 0;

        vec_for_each (const struct rule, match, &matches)
            count += match == rule;
        printf("  %s: %zu cgroups now\n", reason_quote(rule->pattern).text, count);
    }
    targets_for_each (target, targets)
        if (target->kind == TARGET_PROCESS)
            printf("  process %d: %s\n", target->id, target->name);
    vec_for_each (const struct watch, watch, &targets->watches.all)
        printf("  the threads of process %d\n", watch->pid);
}

int check_config(unsigned int domain, const char *config_path)
{
    struct agent *agent;
    struct reason why;

    if (agent_open(&agent, domain, config_path, &why) < 0) {
        fprintf(stderr, "%s\n", why.text);
        return EXIT_FAILURE;
    }
    while (grants_find_pending(&agent->config.grants)) {
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
        grants_take_answers(&agent->config.grants, agent->config.path, &agent->problems);
    }
    print_settings(agent);
    print_definitions(agent);
    start_trial(agent);
    print_events(agent);
    print_targets(&agent->collector->targets);
    problems_list(agent->collector, &agent->problems);

    fflush(stdout);
    vec_for_each (const char, problem, &agent->problems)
        fprintf(stderr, "%s\n", problem);

    const int status = agent->problems.count > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    agent_close(agent);
    return status;
}
