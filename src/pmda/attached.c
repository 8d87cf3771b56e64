#include "pmda/attached.h"

#include "stat/aggr.h"
#include "stat/control.h"
#include "util/alloc.h"
#include "util/text.h"

int attached_fetch_list(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    const struct targets *targets = &agent->counters->targets;
    struct vec words = {0};

    vec_for_each (const struct target, target, &targets->live)
        if (target->kind == TARGET_PROCESS)
            vec_append(&words, alloc_format("%d", target->id));
    vec_for_each (const char, pattern, &targets->patterns)
        vec_append(&words, alloc_text(pattern));
    value->cp = text_join(&words, ",");
    vec_free_items(&words);
    return PMDA_FETCH_DYNAMIC;
}

static int fetch_state(struct agent *agent, struct target *target, pmAtomValue *value)
{
    struct reason state;

    aggr_target_state(agent->counters, target, &state);
    value->cp = alloc_text(state.text);
    return PMDA_FETCH_DYNAMIC;
}

int attached_fetch_process(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    return fetch_state(agent, indoms_find(&agent->indoms, INDOM_PROCESS, instance), value);
}

int attached_fetch_cgroup(struct agent *agent, unsigned int instance, pmAtomValue *value)
{
    return fetch_state(agent, indoms_find(&agent->indoms, INDOM_CGROUP, instance), value);
}

int attached_fetch_missed(struct agent *agent, UNUSED unsigned int instance, pmAtomValue *value)
{
    value->ull = agent->counters->targets.missed;
    return PMDA_FETCH_STATIC;
}

int attached_store_attach(struct agent *agent, const pmAtomValue *value, struct reason *why)
{
    return agent_attach(agent, value->cp, true, why);
}

int attached_store_detach(struct agent *agent, const pmAtomValue *value, struct reason *why)
{
    struct vec words = {0};

    text_split(value->cp, &words);

    const int error = counters_detach(agent->counters, &words, why);
    vec_clear(&words);
    return error;
}
