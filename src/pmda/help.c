#include "pmda/requests.h"

static const struct {
    const char *name;
    const char *one_line;
    const char *text;
} built_in[] = {
#include "help.inc"
};

static char *find_built_in(const char *name, bool one_line)
{
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (strcmp(built_in[i].name, name) == 0)
            return alloc_text(one_line ? built_in[i].one_line : built_in[i].text);
    return NULL;
}

static const char *describe_scope(struct metric metric)
{
    static const char *const of_cpus[] = {
        "for all processes, summed over the CPUs",
        "for all processes, on each CPU",
        "for each attached process, with its threads and descendants",
        "for each attached cgroup, with its descendants",
        "for all processes, summed over the CPUs of each socket",
        "for all processes, summed over the CPUs of each NUMA node",
        "for every process, with its threads and without its children, while processes is attached",
        "for each thread of the processes that are attached as threads:PID",
    };
    _Static_assert(COUNT_OF(of_cpus) == SCOPE_PROCESS_ENABLED, "each scope of totals needs its words");
    static const char *const of_boxes[SCOPE_COUNT] = {
        [SCOPE_SYSTEM] = "summed over the sockets",
        [SCOPE_PERCPU] = "for each socket, on the CPU that reads it",
        [SCOPE_PERSOCKET] = "for each socket",
        [SCOPE_PERNODE] = "for each NUMA node",
    };

    if (metric.event->origin == ORIGIN_COMPONENT)
        return metric.event->instant ? "as PAPI reads it now" : "summed while it is enabled";
    return (metric.event->origin == ORIGIN_UNCORE ? of_boxes : of_cpus)[metric.scope];
}

/* For a config with `cpus`. */
static void describe_cpus(const struct config *config, struct metric metric, char **text)
{
    AUTO_FREE char *cpus = cpu_list_text(&config->cpus);
    const struct event *event = metric.event;

    if (metric.scope == SCOPE_PROCESS)
        alloc_append(
            text, "The config has cpus = %s, but a process is counted on every CPU that it runs on.\n", cpus);
    else if (event->origin == ORIGIN_UNCORE &&
             (event->operands[0].per_package || !event->operands[0].pmu->is_of_cores))
        alloc_append(text,
                     "The config has cpus = %s, but this covers whole sockets, and the kernel picks the CPU "
                     "that reads each.\n",
                     cpus);
    else if (event->origin != ORIGIN_COMPONENT)
        alloc_append(text, "The config has cpus = %s, so only what happens on those CPUs is counted.\n",
                     cpus);
}

static char *describe_event(const struct agent *agent, struct metric metric, bool one_line)
{
    const struct event *event = metric.event;
    struct reason why;

    if (event_check(event, &why) < 0)
        return one_line ? alloc_text(why.text) : alloc_format("%s\n%s\n", event->summary, why.text);
    if (one_line)
        return alloc_text(event->summary);

    char *text = alloc_format("%s\n%sThe event %s, %s.\n", event->summary, event->notes ? event->notes : "",
                              event->spelling, describe_scope(metric));
    if (event->origin == ORIGIN_CORE &&
        host_kinds_of(agent->host, host_counted(agent->host)) & ~event->kinds) {
        AUTO_FREE char *kinds = host_name_kinds(agent->host, event->kinds);

        alloc_append(&text, "Only the %s cores have this event, and only they are counted.\n", kinds);
    }
    if (event->instant && event->origin != ORIGIN_COMPONENT)
        alloc_append(&text, "It is a reading at the time of the fetch, and does not add up over time.\n");
    if (event->is_core_wide)
        alloc_append(&text,
                     "With SMT on, this CPU counts it only for whole cores, so it has no value for one CPU, "
                     "process or cgroup.\n");
    if (event->same_as)
        alloc_append(&text, "It is a second name of %s, and is on whenever that is.\n", event->same_as->name);
    if (event_leaves_out_guests(event))
        alloc_append(&text, "Guests are left out, as the kernel does not count them with this PMU.\n");
    if (metric.scope == SCOPE_PERNODE && event_spans_nodes(event))
        alloc_append(&text, "It has no value here, as one box serves several nodes; use papi.persocket.\n");
    if (agent->config.cpus.end > 0)
        describe_cpus(&agent->config, metric, &text);
    return text;
}

static char *describe_coverage(struct metric metric, bool one_line)
{
    static const char *const texts[][2] = {
        [MEASURE_ENABLED] = {"Time on the CPUs while the event was on",
                             "It is summed over the CPUs. An event that never takes turns on a PMU has no "
                             "value, and is exact."},
        [MEASURE_RUNNING] = {"The part of time_enabled in which the event was measured",
                             "The total is an estimate where this is less than time_enabled."},
        [MEASURE_LACKS] =
            {"What the target's total of the event lacks",
             "0 for nothing. 1 is added if the event was off, paused or held, or had no counters,\n"
             "for some of the target's life; and 2 if the target had run before it was counted."},
        [MEASURE_SINCE] =
            {"Since when the event has been counted with no gap",
             "In nanoseconds since 1970. It changes with each pause, hold, reset, restart and change\n"
             "of the online CPUs. If two samples differ in it, the totals lack a part of the time between "
             "them."},
    };
    const char *const *text = texts[scopes[metric.scope].measure];

    return one_line ? alloc_text(text[0]) : alloc_format("%s\n%s\n", text[0], text[1]);
}

static char *describe(struct agent *agent, unsigned int id, int type)
{
    const bool one_line = type & PM_TEXT_ONELINE;

    if (!(type & PM_TEXT_PMID)) {
        char name[32];

        pmsprintf(name, sizeof(name), "PAPI.%u", pmInDom_serial(id));
        return find_built_in(name, one_line);
    }

    const struct fixed_metric *fixed = fixed_by_pmid(agent, id);
    if (fixed)
        return find_built_in(fixed->name, one_line);

    const struct metric metric = metrics_by_pmid(agent->metrics, id);
    if (metric.event && scopes[metric.scope].measure != MEASURE_TOTAL)
        return describe_coverage(metric, one_line);
    return metric.event ? describe_event(agent, metric, one_line) : NULL;
}

int help_text(struct agent *agent, unsigned int id, int type, char **text)
{
    free(agent->help);
    agent->help = describe(agent, id, type);
    *text = agent->help;
    return *text ? 0 : PM_ERR_TEXT;
}
