#include "cli/events.h"

#include "cli/store.h"

#include <ctype.h>
#include <fnmatch.h>

const char *const *events_names_of(const char *event)
{
    static const char *const names[][6] = {
        {"perf.TASK.CLOCK", "perf.CPU.CLOCK"},
        {"TOT_INS", "perf.INSTRUCTIONS", "pmu.cpu.instructions", "table.INST_RETIRED__ANY"},
        {"TOT_CYC", "perf.CYCLES", "perf.CPU.CYCLES", "pmu.cpu.cpu_cycles", "table.CPU_CLK_UNHALTED__THREAD"},
        {"BR_INS", "perf.BRANCHES", "perf.BRANCH.INSTRUCTIONS", "pmu.cpu.branch_instructions"},
        {"misses_branch", "perf.BRANCH.MISSES", "pmu.cpu.branch_misses"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (size_t j = 0; names[i][j]; j++)
            if (strcmp(names[i][j], event) == 0)
                return names[i];
    return NULL;
}

bool events_are_one(const char *event, const char *other)
{
    if (strcmp(event, other) == 0)
        return true;

    const char *const *names = events_names_of(event);
    return names && strcmp(*names, event) == 0 && events_names_of(other) == names;
}

const char *events_find(const struct vec *events, const char *event)
{
    const char *const *names = events_names_of(event);
    const char *found = NULL;

    vec_for_each (const char, other, events)
        if (strcmp(other, event) == 0 || (!found && names && events_names_of(other) == names))
            found = other;
    return found;
}

void events_include(struct vec *events, const char *event)
{
    if (!text_is_among(events, event))
        vec_append(events, alloc_text(event));
}

bool events_is_of_fraction(const char *event)
{
    return fnmatch("@(topdown2|stalled_l2)*_@(part|whole|extra)", event, FNM_EXTMATCH) == 0;
}

char *events_label(const char *name)
{
    if (strncmp(name, "perf.", strlen("perf.")) != 0)
        return alloc_text(name);

    char *label = text_in_lower_case(name + strlen("perf."));
    for (char *joint = label; (joint = strchr(joint, '.'));)
        *joint = '-';
    for (char *joint = label; (joint = strstr(joint, "__"));) {
        *joint = ':';
        memmove(joint + 1, joint + 2, strlen(joint + 2) + 1);
    }
    return label;
}

char *events_simplify(const char *text)
{
    char *simple = text_in_lower_case(text);
    char *out = simple;

    for (const char *at = simple; *at; at++)
        if (isalnum((unsigned char)*at))
            *out++ = *at;
    *out = '\0';
    return simple;
}

int events_try_enable(const char *list, struct reason *why)
{
    return store_try("papi.client.enable", list, why);
}

void events_describe_group(const char *group, struct vec *members, double *counters)
{
    const struct metric *of_members = source_need("papi.available.groups");
    const struct metric *of_size = source_need("papi.available.group_size");
    const struct metric *of_counters = source_find("papi.available.group_counters");
    const struct vec metrics = {(void *[]){(void *)of_members, (void *)of_size, (void *)of_counters}, 3, 0};
    const int id = pmLookupInDom(of_members->desc.indom, group);
    AUTO_FREE_RESULT pmResult *result = id < 0 ? NULL : source_fetch(&metrics);
    AUTO_FREE char *list =
        result_number(result, of_size, id) > 0 ? result_text(result, of_members, id) : NULL;
    AUTO_CLEAR struct vec words = {0};

    if (list)
        text_split(list, &words);
    text_append_copies(members, &words);
    *counters = list ? (double)result_number(result, of_counters, id) : NAN;
}

void events_list_own(struct vec *names)
{
    AUTO_FREE char *list = source_fetch_text("papi.client.enable");
    AUTO_CLEAR struct vec words = {0};

    text_split(list, &words);
    text_append_copies(names, &words);
}

void events_list_on(const char *scope, struct vec *names)
{
    AUTO_FREE_ITEMS struct vec instances = {0};

    if (source_is_archive()) {
        source_list_below(scope, names);
        return;
    }
    source_instances(source_need("papi.event.state"), &instances);
    vec_for_each (const struct instance, instance, &instances)
        vec_append(names, alloc_text(instance->name));
}

static struct state state_of_event(const char *name)
{
    AUTO_CLEAR struct vec metrics = {0};

    if (source_is_archive())
        return (struct state){0};

    const int id = pmLookupInDom(source_need("papi.event.state_code")->desc.indom, name);
    const struct state_metrics of_events = state_open("papi.event.state_code", "papi.event.state", &metrics);
    AUTO_FREE_RESULT pmResult *result = id < 0 ? NULL : source_fetch(&metrics);
    return state_read(result, of_events, id);
}

char *events_why_none(const char *event, const struct state *of_target, const char *otherwise)
{
    AUTO_CLEAR_STATE struct state own = state_of_event(event);

    /* How the event is now says nothing of a target that had ended before. */
    if (own.is_known && own.code != STATE_COUNTING && of_target->code != STATE_ENDED)
        return alloc_text(state_words(&own));
    return alloc_text(state_is_trouble(of_target->code) ? state_words(of_target) : otherwise);
}
