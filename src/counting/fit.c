#include "counting/fit.h"

#include <errno.h>

#include "catalog/event.h"

static bool takes_counter(const struct host *host, const struct event *event, size_t term, int cpu)
{
    return event->origin == ORIGIN_CORE && event_covers(event, host, cpu) &&
           !encoding_is_software(&event->terms[term].encoding);
}

static int check_cpu(const struct host *host, const struct load *load, int cpu, struct reason *why)
{
    struct list encodings = {0};

    list_for_each (const struct event, event, &load->events)
        for (size_t i = 0; i < event->term_count; i++)
            if (takes_counter(host, event, i, cpu))
                encoding_include(&encodings, &event->terms[i].encoding);

    const size_t distinct = encodings.count;
    for (size_t i = distinct; i < distinct * load->copies; i++)
        list_append(&encodings, encodings.items[i % distinct]);
    list_for_each (const struct event, event, &load->sampled)
        if (takes_counter(host, event, 0, cpu))
            list_append(&encodings, &event->terms[0].encoding);

    int error = encodings.count > 0 ? pmu_try_group(&encodings, cpu) : 0;
    if (error == -EINVAL || error == -ENOSPC || error == -E2BIG)
        error =
            reason_set(why, -ENOSPC,
                       "the events need %zu hardware counters, which do not fit the PMU of cpu%d at once; "
                       "use fewer, or keep papi.control.multiplex at 1",
                       encodings.count, cpu);
    else if (error < 0)
        error = pmu_explain(error, encodings.items[0], cpu, why);
    list_clear(&encodings);
    return error;
}

int fit_check(const struct host *host, const struct load *load, struct reason *why)
{
    struct cpu_list cpus;

    host_one_of_each_kind(host, &cpus);
    cpu_list_for_each (cpu, &cpus) {
        const int error = check_cpu(host, load, cpu, why);

        if (error < 0)
            return error;
    }
    return 0;
}
