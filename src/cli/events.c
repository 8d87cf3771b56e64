#include "cli/events.h"

#include <ctype.h>

const char *const events_instructions[] = {"TOT_INS", "perf.INSTRUCTIONS", "pmu.cpu.instructions", NULL};
const char *const events_cycles[] = {"TOT_CYC", "perf.CYCLES", "perf.CPU.CYCLES", "pmu.cpu.cpu_cycles", NULL};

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
    return source_try_store("papi.client.enable", list, why);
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
    source_instances(source_need("papi.event.state"), false, &instances);
    vec_for_each (const struct instance, instance, &instances)
        vec_append(names, alloc_text(instance->name));
}

/* The sentence for an event that is on and does not count, or NULL. */
static char *trouble_of(const char *name)
{
    const struct metric *state = source_is_archive() ? NULL : source_need("papi.event.state");
    const int id = state ? pmLookupInDom(state->desc.indom, name) : -1;

    if (id < 0)
        return NULL;

    AUTO_FREE_RESULT pmResult *result = source_fetch(&VEC_OF(state));
    AUTO_FREE char *text = source_text(result, state, id);
    return text && !text_after(text, WORD_COUNTING) ? alloc_text(text) : NULL;
}

char *events_why_none(const char *event, const char *target_state, const char *otherwise)
{
    char *trouble = trouble_of(event);

    return trouble ? trouble : alloc_text(state_tells_of_trouble(target_state) ? target_state : otherwise);
}
