#include "pmda/check.h"

#include "pmda/start.h"

/* In this time the kernel gives a turn to dozens of groups. */
#define TRIAL (250 * MILLISECOND)

static void print_settings(const struct agent *agent)
{
    const struct event *instructions = catalog_find(agent->catalog, "TOT_INS");
    struct reason why;
    size_t listed = 0;

    vec_for_each (const struct event, event, catalog_events(agent->catalog))
        listed += event->listed;
    printf("engine = %s\nauto_enable = %u\nmultiplex = %s\n", agent->config.engine->name,
           agent->config.settings.lease_seconds, agent->config.settings.multiplex ? "yes" : "no");
    access_print(&agent->access, stdout);
    printf("%zu events count here, on %u hardware counters\n", listed,
           catalog_hardware_counters(agent->catalog));
    if (instructions && event_check(instructions, &why) < 0)
        printf("%s\n", why.text);
}

static void print_definitions(const struct agent *agent)
{
    puts("\nGroups and aliases");
    vec_for_each (const struct definition, definition, &agent->config.definitions.all) {
        char *outcome = definition_describe(definition);

        printf("  %s%s %s\n", definition->name, definition->refusal ? " does not count:" : " =", outcome);
        free(outcome);
    }
}

static void print_events(struct agent *agent)
{
    struct vec events = {0};
    struct reason words;

    counters_list(agent->counters, &events);
    puts(events.count > 0 ? "\nEvents at start" : "\nNo event is on at start");
    if (events.count == 0)
        return;

    for (const uint64_t end = monotonic_clock.now() + TRIAL; monotonic_clock.now() < end;) {
        monotonic_clock.sleep(TRIAL / 5);
        counters_refresh(agent->counters);
    }
    vec_for_each (const struct event, event, &events) {
        counters_describe(agent->counters, event, &words);
        printf("  %s (%s): %s\n", event->name, reason_quote(event->spelling).text, words.text);
    }
    puts(counters_check_fit(agent->counters, &words) < 0 ? "The set needs multiplexing"
                                                         : "The set needs no multiplexing");
    vec_clear(&events);
}

static void print_targets(const struct targets *targets)
{
    if (targets->patterns.count + targets->live.count > 0)
        puts("\nAttached at start");
    vec_for_each (const char, pattern, &targets->patterns) {
        size_t matches = 0;

        vec_for_each (const struct target, target, &targets->live)
            matches += target->kind == TARGET_CGROUP && pattern_matches(pattern, target->name);
        printf("  %s: %zu cgroups now\n", reason_quote(pattern).text, matches);
    }
    vec_for_each (const struct target, target, &targets->live)
        if (target->kind == TARGET_PROCESS)
            printf("  process %d: %s\n", target->id, target->name);
}

int check_config(unsigned int domain, const char *config_path)
{
    struct agent *agent;
    struct reason why;

    if (agent_open(&agent, domain, config_path, &why) < 0) {
        fprintf(stderr, "%s\n", why.text);
        return EXIT_FAILURE;
    }
    print_settings(agent);
    print_definitions(agent);
    start_counting(agent);
    print_events(agent);
    print_targets(counters_targets(agent->counters));

    fflush(stdout);
    vec_for_each (const char, problem, &agent->problems)
        fprintf(stderr, "%s\n", problem);

    const int status = agent->problems.count > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    agent_close(agent);
    return status;
}
