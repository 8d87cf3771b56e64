#include "counting/fit.h"

#include <errno.h>

#include "events/event.h"

static bool takes_counter(const struct host *host, const struct event *event, size_t term, int cpu)
{
    return event->origin == ORIGIN_CORE && event_covers(event, host, cpu) &&
           !encoding_is_software(&event->operands[term].encoding);
}

static int check_cpu(const struct host *host, const struct load *load, int cpu, struct reason *why)
{
    struct vec encodings = {0};

    vec_for_each (const struct event, event, &load->events)
        for (size_t i = 0; i < event->operand_count; i++)
            if (takes_counter(host, event, i, cpu))
                encoding_include(&encodings, &event->operands[i].encoding);

    const size_t distinct = encodings.count;
    for (size_t i = distinct; i < distinct * load->copies; i++)
        vec_append(&encodings, encodings.items[i % distinct]);
    vec_for_each (const struct event, event, &load->sampled)
        if (takes_counter(host, event, 0, cpu))
            vec_append(&encodings, &event->operands[0].encoding);

    int error = encodings.count > 0 ? perf_try_group(&encodings, cpu) : 0;
    if (error == -EINVAL || error == -ENOSPC || error == -E2BIG)
        error =
            reason_set(why, -ENOSPC,
                       "the events need %zu hardware counters, which do not fit the PMU of cpu%d at once; "
                       "use fewer, or keep papi.control.multiplex at 1",
                       encodings.count, cpu);
    else if (error < 0)
        error = perf_explain(error, encodings.items[0], cpu, why);
    vec_clear(&encodings);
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
