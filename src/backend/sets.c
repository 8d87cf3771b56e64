#include "backend/sets.h"

void sets_mark(struct sets *sets)
{
    sets->pending = true;
    table_for_each (struct counter_set, set, &sets->by_cpu)
        set->pending = true;
}

void sets_want(struct sets *sets, const struct evlist *wanted)
{
    if (sets->wanted != wanted)
        sets_mark(sets);
    sets->wanted = wanted;
}

void sets_reopen(struct sets *sets, const struct cpu_list *cpus)
{
    sets_mark(sets);
    table_for_each (struct counter_set, set, &sets->by_cpu)
        set->reopen = set->reopen || !cpus || cpu_list_has(cpus, set->cpu);
}

void sets_discard(struct sets *sets)
{
    sets_reopen(sets, NULL);
    table_for_each (struct counter_set, set, &sets->by_cpu)
        set->discard = true;
}

uint64_t sets_mark_due(struct sets *sets, uint64_t now)
{
    /* A read of a component may ask for an update too. */
    const struct counter_set *only = sets->model.backend->per_cpu ? NULL : table_get(&sets->by_cpu, 0);
    const uint64_t update_at = only ? only->update_at : sets->update_at;

    if (update_at > 0 && update_at <= now && !sets->pending)
        sets_mark(sets);
    return update_at > 0 ? update_at : NEVER;
}

const struct counter_set *sets_find_failed(const struct sets *sets)
{
    table_for_each (const struct counter_set, set, &sets->by_cpu)
        if (set->error < 0)
            return set;
    return NULL;
}

bool sets_have_work(const struct sets *sets, const struct evlist *evlist)
{
    vec_for_each (const struct evsel, evsel, &evlist->evsels)
        if (evsel->counting_since > 0 && backend_takes(&sets->model, evsel->event))
            return true;
    return false;
}

int sets_explain(int cpu, const char *error_text, struct reason *why)
{
    const char *cause = error_text ? error_text : "they are still being opened";
    const int error = error_text ? -ENODATA : -EINPROGRESS;

    if (cpu < 0)
        return reason_set(why, error, "it has no counters: %s", cause);
    return reason_set(why, error, "cpu%d has no counters: %s", cpu, cause);
}

static struct counter_set *set_on(const struct sets *sets, int cpu)
{
    return table_get(&sets->by_cpu, sets->model.backend->per_cpu ? (size_t)cpu : 0);
}

/* Whether the set for that CPU counts the event. */
static int sets_check(const struct sets *sets, int cpu, const struct evsel *evsel, struct reason *why)
{
    const struct backend *backend = sets->model.backend;
    const struct counter_set *set = set_on(sets, cpu);

    if (set && set->state && !set->reopen && backend->is_counting(set, evsel))
        return 0;
    return sets_explain(backend->per_cpu ? cpu : -1,
                        set && !(set->reopen && set->pending) ? set->error_text : NULL, why);
}

int sets_check_all(const struct sets *sets, const struct evsel *evsel, struct reason *why)
{
    const struct host *host = sets->model.env->host;
    bool is_counted = false;

    if (!sets->model.backend->per_cpu)
        return sets_check(sets, 0, evsel, why);
    cpu_list_for_each (cpu, host_online(host)) {
        if (!event_covers(evsel->event, host, cpu))
            continue;

        const int error = sets_check(sets, cpu, evsel, why);
        if (error < 0)
            return error;
        is_counted = true;
    }
    return is_counted ? 0 : reason_set(why, -ENODATA, "no online CPU has this event");
}

int sets_read_one(struct counter_set *set, const struct evsel *evsel, struct reason *why)
{
    const int error = set->backend->read(set, evsel, why);

    if (error == -EINPROGRESS)
        return reason_set(
            why, -ETIMEDOUT,
            "reading all counters takes longer than pmcd waits; fetch fewer instances, or attach fewer");
    if (error < 0 || !set->stopped)
        return error;
    cpu_list_add(&set->env->stopped_cpus, set->cpu);
    return reason_set(why, -EINPROGRESS, "the counters of cpu%d have stopped, and are being opened again",
                      set->cpu);
}

int sets_read(const struct sets *sets, int cpu, const struct evsel *evsel, struct reason *why)
{
    const int error = sets_check(sets, cpu, evsel, why);

    return error < 0 ? error : sets_read_one(set_on(sets, cpu), evsel, why);
}

/* Returns false if it is not done. */
static bool update_set(struct counter_set *set, const struct evlist *wanted)
{
    struct reason why;

    if (!set->pending)
        return true;
    if (!backend_has_time(set->env))
        return false;
    if (set->reopen && set->state && set->backend->update(set, NULL, &why) == -EINPROGRESS)
        return false;

    const bool is_new = set->reopen || !set->state;
    if (is_new)
        set->reopen = set->discard = set->stopped = false;

    int error = set->backend->update(set, wanted, &why);
    if (error == -EINPROGRESS)
        return false;
    if (error == 0 && is_new && set->stopped)
        error = reason_set(&why, -ENODEV, "the counters of cpu%d stopped as they were opened", set->cpu);
    if (wanted && set->report_gap && set->error < 0 && (error == 0 || strcmp(why.text, set->error_text) != 0))
        set->report_gap(set);
    free(set->error_text);
    set->error = error;
    set->error_text = error < 0 ? alloc_text(why.text) : NULL;
    set->reopen = set->stopped;
    set->pending = set->stopped && !is_new;
    return update_set(set, wanted);
}

bool sets_update(struct sets *sets)
{
    static const struct cpu_list only_first = {.bits = {1}, .end = 1};
    const bool per_cpu = sets->model.backend->per_cpu;
    const struct cpu_list *cpus = per_cpu ? host_online(sets->model.env->host) : &only_first;

    sets->update_at = 0;
    /* Offline CPUs go first: the kernel has moved their uncore counters to one that will open its own. */
    table_for_each (struct counter_set, set, &sets->by_cpu) {
        if (sets->wanted && cpu_list_has(cpus, (int)set_index))
            continue;
        if (!update_set(set, NULL))
            return false;
        table_put(&sets->by_cpu, set_index, NULL);
        free(set);
    }
    for (int cpu = cpu_list_next(cpus, 0); cpu >= 0 && sets->wanted; cpu = cpu_list_next(cpus, cpu + 1)) {
        struct counter_set *set = table_get(&sets->by_cpu, (size_t)cpu);

        if (!set) {
            set = table_put(&sets->by_cpu, (size_t)cpu, alloc_array(1, sizeof(*set)));
            *set = sets->model;
            set->cpu = per_cpu ? cpu : -1;
            set->pending = true;
        }
        if (!update_set(set, sets->wanted))
            return false;
        if (set->update_at > 0 && (sets->update_at == 0 || set->update_at < sets->update_at))
            sets->update_at = set->update_at;
    }
    if (!sets->wanted)
        table_clear(&sets->by_cpu);
    sets->pending = false;
    return true;
}
