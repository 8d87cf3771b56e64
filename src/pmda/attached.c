#include "pmda/attached.h"

#include "base/alloc.h"
#include "base/text.h"

int attached_fetch_list(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    const struct targets *targets = counters_targets(agent->counters);
    struct list words = {0};

    list_for_each (const struct target, target, &targets->live)
        if (target->kind == TARGET_PROCESS && !target->detached)
            list_append(&words, alloc_format("%d", target->id));
    list_for_each (const char, pattern, &targets->patterns)
        list_append(&words, alloc_text(pattern));
    value->cp = text_join(&words, ",");
    list_free_items(&words);
    return PMDA_FETCH_DYNAMIC;
}

static int fetch_state(struct target *target, pmAtomValue *value)
{
    struct reason state;

    target_describe(target, &state);
    value->cp = alloc_text(state.text);
    return PMDA_FETCH_DYNAMIC;
}

int attached_fetch_process(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    return fetch_state(indoms_find(&agent->indoms, INDOM_PROCESS, instance), value);
}

int attached_fetch_cgroup(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    return fetch_state(indoms_find(&agent->indoms, INDOM_CGROUP, instance), value);
}

int attached_fetch_missed(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->ull = counters_targets(agent->counters)->missed;
    return PMDA_FETCH_STATIC;
}

int attached_store_attach(struct agent *agent, const pmAtomValue *value, struct reason *why)
{
    return agent_attach(agent, value->cp, true, why);
}

int attached_store_detach(struct agent *agent, const pmAtomValue *value, struct reason *why)
{
    struct list words = {0};

    text_split(value->cp, &words);

    const int error = counters_detach(agent->counters, &words, why);
    list_clear(&words);
    return error;
}
