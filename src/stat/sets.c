#include "stat/sets.h"

void sets_mark(struct counter_sets *sets)
{
    sets->pending = true;
    table_for_each (struct counter_set, set, &sets->by_cpu)
        set->pending = true;
}

void sets_want(struct counter_sets *sets, const struct evlist *wanted)
{
    if (sets->wanted != wanted)
        sets_mark(sets);
    sets->wanted = wanted;
}

void sets_reopen(struct counter_sets *sets, const struct cpu_list *cpus)
{
    sets_mark(sets);
    table_for_each (struct counter_set, set, &sets->by_cpu)
        set->reopen = set->reopen || !cpus || cpu_list_has(cpus, set->cpu);
}

void sets_discard(struct counter_sets *sets)
{
    sets_reopen(sets, NULL);
    table_for_each (struct counter_set, set, &sets->by_cpu)
        set->discard = true;
}

const struct counter_set *sets_find_failed(const struct counter_sets *sets)
{
    table_for_each (const struct counter_set, set, &sets->by_cpu)
        if (set->error < 0)
            return set;
    return NULL;
}

struct counter_set *sets_find_counting(const struct counter_sets *sets, int cpu, const struct evsel *evsel,
                                       struct reason *why)
{
    const struct backend *backend = sets->model.backend;
    struct counter_set *set = table_get(&sets->by_cpu, backend->per_cpu ? (size_t)cpu : 0);

    if (set && set->state && !set->reopen && backend->is_counting(set, evsel))
        return set;

    const char *cause = set && set->error < 0 && !(set->reopen && set->pending)
                            ? set->error_text
                            : "they are still being opened";
    if (backend->per_cpu)
        reason_set(why, -ENODATA, "cpu%d has no counters: %s", cpu, cause);
    else
        reason_set(why, -ENODATA, "it has no counters: %s", cause);
    return NULL;
}

bool sets_all_count(const struct counter_sets *sets, const struct evsel *evsel, struct reason *why)
{
    const struct host *host = sets->model.env->host;

    if (!sets->model.backend->per_cpu)
        return sets_find_counting(sets, 0, evsel, why) != NULL;

    bool is_counted = false;
    cpu_list_for_each (cpu, host_online(host)) {
        if (!event_covers(evsel->event, host, cpu))
            continue;
        if (!sets_find_counting(sets, cpu, evsel, why))
            return false;
        is_counted = true;
    }
    if (!is_counted)
        reason_set(why, -ENODATA, "no online CPU has this event");
    return is_counted;
}
