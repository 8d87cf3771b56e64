#include "counting/fit.h"

#include <errno.h>

#include "catalog/event.h"

static int check_cpu(const struct host *host, const struct list *events, int cpu, struct reason *why)
{
    struct list encodings = {0};

    list_for_each (const struct event, event, events)
        for (size_t i = 0; i < event->term_count; i++)
            if ((event->kinds & host_kind_of(host, cpu)) && !encoding_is_software(&event->terms[i].encoding))
                encoding_include(&encodings, &event->terms[i].encoding);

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

int fit_check(const struct host *host, const struct list *events, struct reason *why)
{
    struct cpu_list cpus;

    host_one_of_each_kind(host, &cpus);
    cpu_list_for_each (cpu, &cpus) {
        const int error = check_cpu(host, events, cpu, why);

        if (error < 0)
            return error;
    }
    return 0;
}
